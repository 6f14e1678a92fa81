from rules.tables import table

RULE = "undefined-variable"


@table(
    "defined name level",
    last_word_is_left_off=("{shop_port_number: 1}", "shop_port", "warning"),
    two_longer_names=("{shop_port_http: 1, shop_port_admin: 2}", "shop_port", None),
    single_word=("{shop_port: 1}", "shop", None),
    longer_name_is_in_use=('{shop_port_number: 1, a: "{{ shop_port_number }}"}', "shop_port", None),
    slip_comes_first=(
        "{shop_port_number: 1, shop_ports: 2}",
        "shop_port",
        'warning with "shop_ports"',
    ),
    another_word_in_a_task=("{shop_cache_data_folder: 1}", "shop_cache_base_folder", None),
)
def test_a_name_in_a_task(check):
    check.project("""
        - hosts: web
          vars: $defined
          tasks:
            - debug: msg={{ $name }}  <- $level
    """)


@table(
    "defined name level",
    another_word=("shop_cache_data_folder: 1", "shop_cache_base_folder", "warning"),
    secret=("shop_cache_data_password: 1", "shop_cache_base_password", None),
    slip=("shop_cache_folder: 1", "shopcache_folder", "warning"),
)
def test_a_name_in_a_roles_defaults(check):
    check.project("""
        - hosts: web
          roles: [shop]
        -- roles/shop/defaults/main.yml --
        $defined
        shop_setting: "{{ $name }}"  <- $level
        -- roles/shop/tasks/main.yml --
        - debug: msg={{ shop_setting }}
    """)
