from rules.tables import table

RULE = "facts-not-gathered"


@table(
    "hosts before level",
    unrelated_group=("web", "", "warning"),
    group_holds_the_plays_name=("cache", "", None),
    play_holds_the_groups_name=("web_mem", "", None),
    hosts_are_added=("web", "- add_host: name=extra groups=spare", None),
    tasks_not_followed=("web", "- include_role: name=acme.tools.prepare", None),
)
def test_whether_any_play_may_have_gathered_a_group(check):
    check.project(
        """
        - hosts: $hosts
          tasks:
            $before
            - template: src=peers.j2 dest=/tmp/peers
        -- templates/peers.j2 --
        {% for peer in groups['memcache'] %}
        {{ hostvars[peer].ansible_default_ipv4.address }}  <- $level
        {% endfor %}
    """,
        inventory=False,
    )
