import rule_reference


def test_the_rule_reference_is_current():
    written = rule_reference.PAGE.read_text(encoding="utf-8")
    assert written == rule_reference.reference(), "run `make docs`"
