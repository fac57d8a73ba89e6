"""One rule's history, as lines of text."""

from collections.abc import Iterator

from frontier_assets.readers.documents.unreadable import OCR_MARK
from frontier_assets.rulebook.lookup import RuleRecord, comparison_of, events_of, possible_finals
from frontier_assets.rulebook.records import Role, Status
from frontier_assets.store.run import Run
from frontier_assets.text.plain import one_line

_LABELS = {Role.QUESTIONS: "Q&A", Role.CITATION: "Cited in", Role.FINAL: "Final text"}
_MOST_CITATIONS = 5
_INDENT = " " * 25


def timeline(run: Run, rule: RuleRecord) -> Iterator[str]:
    """The first line is its name."""
    events = events_of(run, [rule.id])[rule.id]
    issues = sorted({issue for event in events for issue in event.issues})
    is_stated = any(event.deadline == rule.deadline for event in events)
    facts = {
        "Status": f"{rule.status.replace('_', ' ')} (rule {rule.id})",
        "Also called": "、".join(rule.names[1:]),
        "Issuer": rule.issuer,
        "Number": rule.number,
        "Deadline": rule.deadline and not is_stated and f"{rule.deadline} {OCR_MARK}",
        "Effective": rule.effective_on,
        "Repealed": rule.repealed_on,
        "Used in": _issues(issues),
    }
    yield one_line(rule.name)
    yield from (f"{name:<12}{one_line(str(value))}" for name, value in facts.items() if value)
    yield ""
    hidden = [event for event in events if event.role is Role.CITATION and not event.issues][:-_MOST_CITATIONS]
    for event in (event for event in events if event not in hidden):
        label = _LABELS.get(event.role, event.role.capitalize())
        yield f"{event.day or 'undated'!s:<12}{label:<13}#{event.item_id} {one_line(event.title)}"
        details = (
            event.number,
            f"comments until {event.deadline}" if event.deadline else None,
            f"effective {event.effective_on}" if event.effective_on else None,
            f"used in {_issues(event.issues)}" if event.issues else None,
        )
        yield from (_INDENT + one_line(line) for line in (" · ".join(filter(None, details)), event.url) if line)
    if hidden:
        yield f"Earlier notices that cite it: {len(hidden)}. `frontier rules {rule.id} --json` lists them."
    for other in possible_finals(run, rule) if rule.status is Status.CLOSED else ():
        name = one_line(" · ".join(filter(None, (other.name, other.number))))
        yield f"It may have become rule {other.id}, which has a similar name and no draft: {name}"
    if comparison := comparison_of(run, rule.id):
        yield ""
        yield one_line(comparison.summary)
        if comparison.compared:
            yield f"frontier diff {comparison.draft_id} {comparison.final_id}"


def _issues(issues: list[int]) -> str:
    return f"issue{'s' * (len(issues) > 1)} {', '.join(map(str, issues))}" if issues else ""
