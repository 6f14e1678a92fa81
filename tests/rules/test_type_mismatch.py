from tables import table


@table("pin level", known=("ansible-core==2.16.0", "error"), older=("ansible==4.3.0", "note"))
def test_a_sum_of_lists_outside_the_braces(check):
    check.tasks("""
        - debug: msg={{ item }}
          loop: "{{ group_names }} + ['other']"  <- $level
        -- requirements.txt --
        $pin
    """)


@table(
    "expression level",
    output_is_text=("out.stdout > 1", "error"),
    cast=("out.stdout | int > 1", None),
    a_fact_is_a_number=("'a' + ansible_memtotal_mb == 'a'", "error"),
    a_query_gives_a_list=("query('env', 'HOME') + ['a'] == []", None),
)
def test_what_only_a_run_can_give(check):
    check.tasks("""
        - command: id
          register: out
        - debug: msg="{{ $expression }}"  <- $level
    """)
