from tables import table


@table(
    "condition level",
    lower_case=("ansible_os_family == 'debian'", "warning with \"'Debian'\""),
    misspelt_in_a_list=("ansible_distribution in ['Debian', 'Ubunut']", "warning"),
    folded_distribution=("ansible_os_family | lower == 'centos'", "warning with \"'redhat'\""),
    capitals_after_lower=("ansible_distribution | lower == 'Ubuntu'", "warning"),
    system=("ansible_system != 'linux'", "warning"),
    beside_the_right_one=("ansible_os_family == 'RedHat' or ansible_os_family == 'Rocky'", None),
    unlisted=("ansible_distribution == 'Slackware'", None),
    whole_version=("ansible_distribution_major_version == '22.04'", "warning"),
    cast=("ansible_distribution_major_version | int == 12", None),
    output_and_number=("out.stdout == 0", "warning"),
    status_and_text=("out.rc == '0'", "warning"),
    both_at_once=("[mode == 'a', mode == 'b']", "warning"),
    neither=("mode != 'a' or mode != 'b'", "warning"),
    two_names=("mode == 'a' and other == 'b'", None),
    short_for_the_setting=("stage == 'prod'", "warning with \"'production'\""),
    another_setting=("stage == 'staging'", None),
)
def test_a_condition(check):
    check.tasks("""
        - command: id
          register: out
        - debug: msg=up
          when: $condition  <- $level
        -- group_vars/web.yml --
        stage: production
    """)


def test_an_older_release_makes_text_of_a_templated_number(check):
    check.tasks("""
        - debug: msg=up
          vars: {count: "{{ ansible_mounts | length }}"}
          when: count == '2'
        -- requirements.txt --
        ansible-core==2.16.0
    """)
