"""One question, one tool result and one reply, for tests of the entity check."""

from builders import Script

from agentsight_tui.analysis.case import Case
from agentsight_tui.analysis.entities import reply_claims
from agentsight_tui.analysis.findings.unmatched_entity import find


def exchange(result, reply, user="Please look it up.", **options):
    return Script(**options).user(user).call("look_up", {}, result).reply(reply).run()


def claim(run, text):
    found = [each for each in reply_claims(run) if each.mention.text == text]
    assert found, f"{text!r} is not among {[each.mention.text for each in reply_claims(run)]}"
    return found[-1]


def findings(run, conversation=None):
    return list(find(Case(run, conversation=conversation)))


def warnings(run, conversation=None):
    return [finding.text for finding in findings(run, conversation) if finding.is_alarm]


def notes(run):
    return [finding.text for finding in findings(run) if not finding.is_alarm]
