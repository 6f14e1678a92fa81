"""The filters, tests and lookups that Ansible knows by a short name. A test checks them."""

from jinja2 import filters, tests

_CORE_FILTERS = """b64decode b64encode basename bool checksum combinations combine comment
commonpath dict2items difference dirname expanduser expandvars extract fileglob flatten from_json
from_yaml from_yaml_all hash human_readable human_to_bytes intersect items2dict log mandatory md5
normpath password_hash path_join permutations pow product quote realpath regex_escape regex_findall
regex_replace regex_search rekey_on_member relpath root sha1 shuffle split splitext strftime
subelements symmetric_difference ternary to_datetime to_json to_nice_json to_nice_yaml to_uuid
to_yaml type_debug union unvault urldecode urlsplit vault win_basename win_dirname win_splitdrive
zip zip_longest mask_secrets register_secret"""
# Moved to collections, to which Ansible's routing table still sends the short name.
_ROUTED_FILTERS = """gcp_kms_encrypt gcp_kms_decrypt json_query random_mac k8s_config_resource_name
cidr_merge ipaddr ipmath ipwrap ip4_hex ipv4 ipv6 ipsubnet next_nth_usable network_in_network
network_in_usable reduce_on_network nthhost previous_nth_usable slaac hwaddr parse_cli
parse_cli_textfsm parse_xml type5_pw hash_salt comp_type5 vlan_parser macaddr
formerly_core_filter formerly_core_masked_filter"""
_CORE_TESTS = """abs all any change changed contains directory exists failed failure falsy file
finished is_abs is_dir is_file is_link is_mount is_same_file isnan issubset issuperset link
link_exists match mount nan reachable regex same_file search skip skipped started subset succeeded
success successful superset timedout truthy unreachable uri url urn vault_encrypted vaulted_file
version version_compare formerly_core_test formerly_core_masked_test"""
_CORE_LOOKUPS = """config csvfile dict env file fileglob first_found indexed_items ini
inventory_hostnames items lines list nested password pipe random_choice sequence subelements
template together unvault url varnames vars"""
_ROUTED_LOOKUPS = """formerly_core_lookup avi cartesian chef_databag conjur_variable consul_kv
credstash cyberarkpassword dig dnstxt etcd filetree flattened gcp_storage_file hashi_vault hiera
keyring lastpass lmdb_kv manifold nios nios_next_ip nios_next_network onepassword onepassword_raw
passwordstore rabbitmq redis shelvefile grafana_dashboard openshift k8s mongodb laps_password
aws_account_attribute aws_secret aws_service_ip_ranges aws_ssm skydive cpm_metering cpm_status"""

LOOKUPS = frozenset(f"{_CORE_LOOKUPS} {_ROUTED_LOOKUPS}".split())
FILTERS = frozenset({*filters.FILTERS, *_CORE_FILTERS.split(), *_ROUTED_FILTERS.split()})
TESTS = frozenset({*tests.TESTS, *_CORE_TESTS.split()})
