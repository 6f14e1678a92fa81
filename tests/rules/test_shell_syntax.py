from tables import table


@table(
    "task level",
    loop_without_done=("shell: for n in 1 2; do echo $n", "error"),
    if_without_then=("shell: if true; echo a; fi", "error"),
    open_quote=('shell: {cmd: "echo \'a"}', "error"),
    last_operator=("shell: ls &&", "error"),
    keywords_as_words=("shell: echo if done; grep -c 'do' /etc/passwd", None),
    a_case=("shell: case a in a) echo;; esac", None),
    unknown_branch=("shell: '{% if ansible_fips %}if true; then{% endif %} ls; fi'", None),
    another_interpreter=("shell: {cmd: 'if 1: print(1)', executable: /usr/bin/python3}", None),
    double_brackets=("shell: if [[ -d /a ]]; then ls; fi", 'warning with "Debian"'),
    pipefail=("shell: set -o pipefail && ls | wc", "warning"),
    sourced=("shell: source /etc/profile", "warning"),
    bash_inside_quotes=("shell: bash -c 'source /a; [[ -d /a ]]'", None),
    a_class_of_characters=("shell: grep -c '[[:space:]]' /etc/passwd", None),
    redirected=("command: date > /tmp/now", "warning"),
    wildcard=("command: rm -f /tmp/cache/*", "warning"),
    a_setting_first=("command: LANG=C date", "error"),
    handed_to_a_shell=("command: ssh web1 ls | wc", None),
    find=("command: find /tmp -name '*.a' -exec rm {} ;", None),
    failure_is_hidden=("{command: cat /a | wc, failed_when: false}", "warning"),
)
def test_a_task(check):
    check.tasks("- $task  <- $level")


@table(
    "path text",
    in_the_settings=("ansible.cfg", ["[defaults]", "executable = /bin/bash"]),
    in_the_inventory=("group_vars/web.yml", "ansible_shell_executable: /bin/bash"),
    only_for_red_hat=("other.yml", "- dnf: name=curl"),
)
def test_the_shell_is_not_dash(check):
    check.tasks("""
        - shell: source /etc/profile
        -- $path --
        $text
    """)


@table(
    "name mode level",
    not_executable=("backup", "0644", "warning"),
    executable=("backup", "0750", None),
    to_be_sourced=("backup.sh", "0644", None),
)
def test_a_script_in_a_bin_folder(check):
    check.tasks("""
        - copy: {content: "#!/bin/sh", dest: /usr/local/bin/$name, mode: "$mode"}  <- $level
    """)
