from tables import table

ROLE = """
        - hosts: web
          roles: [shop]
        -- roles/shop/defaults/main.yml --
        shop_cache_keep_days: 7
        shop_port: 80
        -- roles/shop/tasks/main.yml --
        - debug: msg="{{ shop_cache_keep_days }} {{ shop_port }}"
"""


@table(
    "lines",
    misspelt=(["shop_prot: 1  <- warning with \"'shop_port'\""],),
    a_word_replaced=(["shop_cache_hold_days: 1  <- warning"],),
    a_word_left_out=(["shop_cache_days: 1  <- warning"],),
    left_beside_the_right_one=(["shop_prot: 1", "shop_port: 1"],),
    another_number=(["shop_port2: 1"],),
    like_nothing=(["shop_owner: a"],),
    read_by_another_variable=(["shop_prot: 1", "other: '{{ shop_prot }}'"],),
)
def test_a_name(check):
    check.project(ROLE + "        -- group_vars/web.yml --\n        $lines\n")


@table(
    "other level",
    only_the_role_reads_it=("shop_port", "warning"),
    a_play_reads_it_too=("shop_owner", None),
)
def test_the_vars_of_a_role(check):
    check.project("""
        - hosts: web
          roles: [shop]
        - hosts: web
          tasks:
            - debug: msg={{ $other | d() }}
        -- roles/shop/vars/main.yml --
        shop_owner: root
        -- roles/shop/tasks/main.yml --
        - debug: msg={{ shop_owner }}
        -- group_vars/web.yml --
        shop_owner: deploy  <- $level
    """)


def test_a_group_of_the_inventory_file_loses_to_the_file_for_all(check):
    check.tasks("""
        - debug: msg="{{ port }} {{ size }}"
        -- hosts.ini --
        [web]
        web1 size=2
        [web:vars]
        port=8080  <- warning
        -- group_vars/all.yml --
        port: 80
        size: 1
    """)
