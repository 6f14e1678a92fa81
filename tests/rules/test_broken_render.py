from tables import table


@table(
    "suffix lines",
    list_as_python_prints_it=("json", ['{"a": {{ names }}}  <- warning']),
    last_comma=(
        "json",
        ["[", "{% for n in names %}", '"{{ n }}",', "{% endfor %}", "]  <- warning"],
    ),
    with_comments=("json", ["{ // mine", '"a": 1,}']),
    indentation=("yml", ["a: 1", "{% if not tls %}", "  b: 2  <- warning", "{% endif %}"]),
    colon_in_a_value=("yml", ["a: {{ title }}  <- error"]),
    tags_and_aliases=("yml", ["a: !secret x", "b: *elsewhere"]),
    template_of_another_program=("yml", ["a: {% raw %}{{ .b }}: c{% endraw %}"]),
    after_a_plain_unknown=(
        "toml",
        ['a = "{{ ansible_fqdn }}"', "b = 1", "c = {{ tls }}  <- warning"],
    ),
    after_an_unknown_block=("toml", ["{{ ansible_fqdn }}", "b = 1", "c = {{ tls }}"]),
    after_an_undecided_branch=("json", ['{"a": 1{% if ansible_fips %},{% endif %}', '"b": 1}']),
    no_known_format=("conf", ["{ a"]),
)
def test_a_template(check):
    check.tasks("""
        - template: src=app.j2 dest=/etc/app.$suffix
        -- group_vars/web.yml --
        {names: [a, b], tls: true, title: "a: b"}
        -- templates/app.j2 --
        $lines
    """)


def test_the_empty_default_of_a_lone_role_is_a_placeholder(check):
    check.role("""
        - template: src=app.toml.j2 dest=/tmp/app.toml
        -- roles/shop/defaults/main.yml --
        shop_port: ""
        -- roles/shop/templates/app.toml.j2 --
        port = {{ shop_port }}
    """)


def test_the_message_quotes_nothing_of_the_file(check):
    [found] = check.tasks("""
        - template: src=app.toml.j2 dest=/etc/app.toml
        -- templates/app.toml.j2 --
        [hunter2]
        [hunter2]  <- error
    """)
    assert "hunter2" not in found.message
