from rules.tables import table

from lintrules.models.workable import workable_platforms


@table(
    "more narrows",
    plain=("", True),
    ignored=(", ignore_errors: true", False),
    delegated=(", delegate_to: lb1", False),
    behind_a_switch=(", when: extras | default(false)", False),
    skipped_with_a_fault=(", when: [groups.absent, false]", False),
)
def test_only_a_task_that_must_work_on_the_host_shows_its_platform(check, walk):
    assert bool(workable_platforms(walk("- {apt: name=shop$more}"))) is check.row["narrows"]
