"""What multiplies is cut short in words, and the rest of the run is still checked."""

from endless_projects import ENDLESS
from scratch_projects import json_report, write_files

LATER = "  post_tasks:\n  - copy: {src: absent.txt, dest: /tmp/a}\n"


def checked(folder, name, **changed):
    files = ENDLESS[name] | {"hosts.ini": "web1\n"} | {f"{n}.yml": t for n, t in changed.items()}
    report = json_report(write_files(folder, files | {"site.yml": files["site.yml"] + LATER}))
    gaps = [(gap["path"], gap["message"]) for gap in report["summary"]["unfollowed"]]
    return [(each["rule"], each["path"]) for each in report["findings"]], gaps


def test_each_item_of_nested_loops_is_met_once(tmp_path):
    innermost = "- {copy: src=no.txt dest=/tmp/a, loop: '{{ entries }}', when: item == 'e199'}\n"
    found, gaps = checked(tmp_path, "include_tasks", c=innermost)
    assert found == [("missing-file", "c.yml"), ("missing-file", "site.yml")]
    assert [path for path, _ in gaps] == ["b.yml", "c.yml"]
    assert all("with the loops around it" in message for _, message in gaps)


def test_dependencies_that_repeat(tmp_path):
    found, [(path, message)] = checked(tmp_path, "dependencies")
    assert found == [("missing-file", "site.yml")]
    assert path == "roles/r28/meta/main.yml"
    assert "allow_duplicates, the role r0 runs r29 again and again" in message


def test_a_product_of_products(tmp_path):
    _, gaps = checked(tmp_path, "product-twice")
    assert gaps == [("top.yml", "this loop is past the limit of 100,000 items, so none is known")]
