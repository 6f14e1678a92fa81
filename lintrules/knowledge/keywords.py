"""Ansible's playbook keywords. A test holds these against ansible-core."""

_COMMON = """any_errors_fatal become become_exe become_flags become_method become_user check_mode
collections connection debugger diff environment ignore_errors ignore_unreachable module_defaults
name no_log port remote_user run_once tags throttle timeout vars when delegate_facts delegate_to"""
_OLD = "sudo sudo_user sudo_pass su su_user su_pass always_run static first_available_file"
_TASK = """action local_action args async changed_when delay failed_when listen loop loop_control
notify poll register retries until"""
_PLAY = """hosts user roles pre_tasks tasks post_tasks handlers vars_files vars_prompt gather_facts
gather_subset gather_timeout fact_path force_handlers max_fail_percentage order serial strategy"""

PLAY_KEYWORDS = frozenset(f"{_COMMON} {_OLD} {_PLAY}".split())
RETIRED_KEYWORDS = frozenset(_OLD.split())
ROLE_KEYWORDS = frozenset(f"{_COMMON} {_OLD} role".split())
TASK_KEYWORDS = frozenset(f"{_COMMON} {_OLD} {_TASK}".split())
