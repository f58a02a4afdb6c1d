"""Asking what the analysis says about a script."""

from agentsight_tui.analysis.diagnosis import diagnose


def found(script, kind=None, **given):
    run = script.run() if hasattr(script, "run") else script
    return [finding for finding in diagnose(run, **given).findings if kind in (None, finding.kind)]


def alarms(script, kind=None, **given):
    return [finding for finding in found(script, kind, **given) if finding.is_alarm]


def severities(script, kind, **given):
    return [finding.severity for finding in found(script, kind, **given)]
