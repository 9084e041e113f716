"""Finds the topics that hold an arm's measured and commanded positions."""

import re
from dataclasses import dataclass, field

from capable_ros.bags.bag import Bag
from capable_ros.bags.joint_messages import COMMAND_TYPES, JOINT_STATE, Reading, read_arm
from capable_ros.robot.errors import UserError, unknown

# A JointState serves for both, so its topic's name has to tell. Taking a second measurement for
# the commands would make any arm look healthy.
_COMMAND_NAME = re.compile(r"command|cmd|desired|target|goal|reference|setpoint|action", re.I)
_STATE_NAME = re.compile(r"state|measured|actual|feedback", re.I)
_ARM_MESSAGES = 20  # seen on a topic before it counts as holding one arm only
_OTHER_MESSAGES = 2000  # seen on a topic before it counts as holding none


@dataclass(frozen=True)
class Choice:
    """What the user said of a bag's layout. None leaves it to be found."""

    state_topic: str | None = None
    command_topic: str | None = None
    prefix: str | None = None


@dataclass
class JointTopic:
    name: str
    type: str
    seen: int = 0
    readings: list[Reading] = field(default_factory=list)
    first_time: int = 0  # ns, of the first reading
    problems: dict[str, None] = field(default_factory=dict)  # why messages held no arm, in order

    @property
    def prefixes(self) -> list[str]:
        return sorted({r.names[0].removesuffix("joint1") for r in self.readings if r.names})


def find_topics(bag: Bag, choice: Choice) -> tuple[JointTopic, JointTopic]:
    """The state topic and the command topic."""
    state_name = _named(bag, choice.state_topic, (JOINT_STATE,))
    command_name = _named(bag, choice.command_topic, COMMAND_TYPES)
    if state_name and state_name == command_name:
        raise UserError(f"{state_name} cannot be both the state topic and the command topic.")
    states = [state_name] if state_name else bag.of_type(JOINT_STATE)
    commands = [command_name] if command_name else bag.of_type(*COMMAND_TYPES)
    topics = _survey(bag, {*states, *commands}, choice.prefix)

    if not state_name:
        states = [name for name in states if name != command_name and _role(name) != "command"]
    if not command_name:
        commands = [n for n in commands if topics[n].type != JOINT_STATE or _role(n) != "state"]
    arms = _with_arm(bag, [topics[name] for name in states], choice.prefix)
    # That the commands are missing comes first, since no choice of states would mend it.
    candidates = [topics[name] for name in commands if len(arms) > 1 or name != arms[0].name]
    if not any(topic.readings for topic in candidates):
        raise _no_commands(bag, arms[0], candidates)
    state = _only(bag, arms, "the measured joint states", "--state-topic")
    fitting = [topic for topic in candidates if topic.readings]
    # In a cell with two arms, the other arm's commands are no candidate.
    if any(topic.prefixes == state.prefixes for topic in fitting):
        fitting = [topic for topic in fitting if topic.prefixes in ([], state.prefixes)]
    return state, _only(bag, fitting, "the joint commands", "--command-topic")


def _role(name: str) -> str:
    """What a topic's name says of it. The last part that says anything decides."""
    for part in reversed(name.split("/")):
        if _COMMAND_NAME.search(part):
            return "command"
        if _STATE_NAME.search(part) and (part != "joint_states" or not _COMMAND_NAME.search(name)):
            return "state"
    return ""


def _named(bag: Bag, name: str | None, types: tuple[str, ...]) -> str | None:
    if name is None:
        return None
    name = name if name in bag.topics else f"/{name.lstrip('/')}"
    if name not in bag.topics:
        error = unknown("messages on topic", name, bag.of_type(*types) or sorted(bag.topics))
        raise UserError(f"{bag.path}: {error}")
    if (kind := bag.topics[name].type) not in types:
        raise UserError(f"{bag.path}: {name} is a {kind}, not a {' or '.join(types)}.")
    return name


def _survey(bag: Bag, names: set[str], prefix: str | None) -> dict[str, JointTopic]:
    """Reads the first messages of each topic."""
    topics = {name: JointTopic(name, bag.topics[name].type) for name in names}
    waiting = set(names)
    for name, time, data in bag.messages(names) if names else ():
        if name not in waiting:
            continue
        topic = topics[name]
        reading = read_arm(topic.type, bag.decode(name, data), prefix)
        if isinstance(reading, str):
            topic.problems[reading] = None
        else:
            topic.first_time = topic.first_time if topic.readings else time
            topic.readings.append(reading)
        topic.seen += 1
        limit = min(_OTHER_MESSAGES, bag.topics[name].count)
        if len(topic.readings) >= _ARM_MESSAGES or topic.seen >= limit:
            waiting.remove(name)
            if not waiting:
                break
    return topics


def _with_arm(bag: Bag, candidates: list[JointTopic], prefix: str | None) -> list[JointTopic]:
    if not candidates:
        raise UserError(
            f"{bag.path} holds no measured joint states ({JOINT_STATE}); if it does, name their "
            f"topic with --state-topic. Its topics: {_listing(bag)}."
        )
    if fitting := [topic for topic in candidates if topic.readings]:
        return fitting
    why = _problems(candidates)
    if prefix is not None:
        raise UserError(f"{bag.path} has no joints named {prefix}joint1..joint7. {why}")
    if re.search("--prefix|no finite position|twice", why):
        raise UserError(f"{bag.path}: cannot read the arm's joint states. {why}")
    raise UserError(
        f"{bag.path} seems to be of another robot: it has no Franka arm, with joints "
        f"joint1..joint7. {why}"
    )


def _no_commands(bag: Bag, state: JointTopic, candidates: list[JointTopic]) -> UserError:
    why = _problems(candidates) or f"Its topics: {_listing(bag)}."
    return UserError(
        f"{bag.path} holds joint states ({state.name}, {bag.topics[state.name].count} messages) "
        "but no joint commands, which are needed to tell a stuck joint from one at rest.\n"
        "Record the commanded positions too (JointState, JointTrajectory or Float64MultiArray), "
        f"or name their topic with --command-topic. {why}"
    )


def _only(bag: Bag, fitting: list[JointTopic], what: str, flag: str) -> JointTopic:
    if len(fitting) > 1:
        names = ", ".join(topic.name for topic in fitting)
        raise UserError(
            f"{bag.path}: several topics could hold {what}: {names}. Choose with {flag}."
        )
    (topic,) = fitting
    if len(topic.prefixes) > 1:
        raise UserError(
            f"{bag.path}: {topic.name} holds several arms; choose a --prefix from {topic.prefixes}."
        )
    return topic


def _problems(topics: list[JointTopic]) -> str:
    return " ".join(f"On {t.name}, {'; '.join(list(t.problems)[:2])}." for t in topics[:3])


def _listing(bag: Bag) -> str:
    names = sorted(bag.topics)
    return ", ".join(names[:12]) + (f" and {len(names) - 12} more" if len(names) > 12 else "")
