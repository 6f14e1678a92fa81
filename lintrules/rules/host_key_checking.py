from collections.abc import Iterator

from lintrules.effects.kinds import Provision
from lintrules.findings.finding import Finding
from lintrules.findings.grading import SOMETIMES, Failure
from lintrules.findings.reporting import finding, finding_in_file, note, place_of, whenever
from lintrules.models.host_keys import HostKeys, is_for_a_service_account
from lintrules.project.patterns import LOCAL_NAMES
from lintrules.rules.rule import Message, Rule
from lintrules.syntax.comments import is_commented
from lintrules.syntax.position import Position
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.terms import show

ID = "host-key-checking"
_OFF = "host key checking is off for every host, so anyone on the way can pose as one"
_HELP = "use `-o StrictHostKeyChecking=accept-new` in ssh_args, or ship a known-hosts file"
_FORGETS_KEYS = "UserKnownHostsFile=/dev/null"
_SAYS = "Host key verification failed."


def check(trace: Trace) -> Iterator[Finding | None]:
    keys = trace.model(HostKeys)
    for step in keys.deployed_off():
        at = place_of(step, "src", "line", "content")
        fails = whenever(trace, step).only(SOMETIMES)
        if is_for_a_service_account(step):
            fails = fails.as_minor("this account connects to more than its own peers")
        yield finding(ID, step, at, _OFF, fails=fails, help=_HELP)
    for step, check in keys.unrecorded():
        yield finding(
            ID,
            step,
            step.task.module_at,
            f"the host connects to {show(check.host)} over SSH, and this user has no key for it",
            subject=show(check.host),
            fails=whenever(trace, step).only(SOMETIMES),
            ansible_says=_SAYS,
            help="record the key with `known_hosts` first, or set `accept_newhostkey: true`",
        )
    for step, maker in keys.delegated_to_new_hosts()[:1] if not keys.has_policy else ():
        yield _new_host(trace, step, maker, "this task is delegated to a new host")
    if not (remote := keys.remote_plays):
        return
    for at in keys.switched_off():
        yield finding_in_file(ID, at, _OFF, _switched_off(trace, at), kin=at.path, help=_HELP)
    if keys.has_policy:
        return
    for image in keys.images:
        if not image.has_policy:
            message = "this image runs ansible-playbook unattended, with no host key policy"
            yield finding_in_file(
                ID, image.command_at, message, Failure(SOMETIMES), ansible_says=_SAYS, help=_HELP
            )
    for step in trace.new_hosts:
        made = [other for other, _ in trace.effects(Provision) if other.index < step.index]
        connects = trace.plays.index(remote[-1]) > trace.plays.index(step.play)
        connects &= remote[-1].whole is not step.play.whole
        if made and connects and step.outcome.arguments.get("ansible_connection") in (None, "ssh"):
            yield _new_host(trace, step, made[-1], "a later play connects to this new host")


def _switched_off(trace: Trace, at: Position) -> Failure:
    """Keys are worth keeping for machines that last, which the project then lists."""
    fails, text = Failure(SOMETIMES), trace.project.disk.peek(at.path)
    if is_commented(text, at.line):
        return fails.as_minor("the comment beside it gives no good reason")
    inventory = trace.fleet.environment.inventory
    is_named = trace.other_groups is None and not inventory.hosts.keys() <= LOCAL_NAMES
    is_vagrants = any("vagrant" in path[len(trace.project.root) :] for path in inventory.files)
    if not is_named or is_vagrants or inventory.dynamic or _FORGETS_KEYS in text:
        return fails.as_minor("the machines last long enough for their keys to be kept")
    if trace.model(HostKeys).has_only_private_addresses:
        return fails.as_minor("others can get into the private network")
    return fails


def _new_host(trace: Trace, step: Step, maker: Step, what: str) -> Finding | None:
    return finding(
        ID,
        step,
        step.task.module_at,
        f"{what}, whose key nothing has recorded",
        fails=whenever(trace, step).only(SOMETIMES),
        related=[note(maker, "the machine is made here")],
        ansible_says=_SAYS,
        help=_HELP,
    )


RULE = Rule(
    ID,
    "A new host is met with no host key policy, or checking is off for every host",
    """
    SSH asks before it trusts an unknown host, and an unattended run cannot answer. That stops a
    play on a machine that the run has just made, and any run from a container image whose command
    is `ansible-playbook`. It also stops a host that clones or copies over SSH before its user has
    been given the server's key.

    Switching checking off everywhere cures that at the price of every connection's authenticity.
    `StrictHostKeyChecking=accept-new` trusts a host the first time only, and a known-hosts file
    needs no trust at all.

    It is a warning. Switching Ansible's own checking off is only a note, unless the machines last:
    `-i`, the settings or `ansible.cfg` name a static inventory of remote hosts that is not
    Vagrant's. A comment at the switch, or `UserKnownHostsFile=/dev/null` in its file, makes it a
    note too, and so does an inventory whose addresses are all of a private network. So is the SSH
    configuration of a service's own account.
    """,
    bad="""
    -- ansible.cfg --
    [defaults]
    inventory = hosts.ini
    host_key_checking = False
    -- hosts.ini --
    web1
    -- site.yml --
    - hosts: all
      tasks:
        - ping:
    """,
    good="""
    -- ansible.cfg --
    [ssh_connection]
    ssh_args = -o StrictHostKeyChecking=accept-new
    -- site.yml --
    - hosts: all
      tasks:
        - ping:
    """,
    check=check,
    messages=(
        Message(r"Host key verification failed|authenticity of host|Host Key checking is enabled"),
    ),
)
