"""Every task goes from its form, by way of a preview, to its confirmation."""

from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response
from starlette.datastructures import FormData

from prowess.ladder import Ladder
from prowess.model.errors import ConflictError, FileError, InvalidInputError, NotFoundError
from prowess.web.pages.admin.tasks import TASKS
from prowess.web.pages.admin.tasks.base import Task
from prowess.web.pages.admin.tasks.players import PlayerTask
from prowess.web.pages.fields import field
from prowess.web.pages.questions import Questions, UnansweredError
from prowess.web.pages.render import Site
from prowess.web.pages.results.names import KnownPlayers
from prowess.web.pages.visitor import SignedForm, Visiting, Visitor, address, redirect

router = APIRouter()

_MOVES_SHOWN = 100
_BUTTONS = ("confirmed", "edit", "reshape")


@router.get("/ladders/{name:segment}/correct")
def task_form(visitor: Visiting, name: str, kind: str, id: str = "", who: str = "") -> Response:
    ladder, site = visitor.open(name, "admin")
    if issubclass(_task_type(kind), PlayerTask) and not id:
        return _choose_player(visitor, ladder, site, kind, who)
    return _form_page(_task_type(kind)(visitor, ladder, site, id), kind, None, Questions({}))


@router.post("/ladders/{name:segment}/correct")
def preview_or_confirm(visitor: Visiting, name: str, kind: str, form: SignedForm, id: str = "") -> Response:
    ladder, site = visitor.open(name, "admin")
    task, questions = _task_type(kind)(visitor, ladder, site, id), Questions(form)
    if "edit" in form or "reshape" in form:
        return _form_page(task, kind, form, questions)
    why = {"by": visitor.actor(name).name, "reason": field(form, "reason")}
    try:
        plan = task.plan(form, questions)
        done = visitor.jobs.call(name, plan.action, dry_run="confirmed" not in form, **why)
    except UnansweredError:
        return _form_page(task, kind, form, questions, status=422)
    except (InvalidInputError, ConflictError, FileError) as error:
        return _form_page(task, kind, form, questions, error, 409 if isinstance(error, ConflictError) else 422)
    if "confirmed" in form:
        return redirect(task.onward)
    preview = {
        "differences": plan.differences,
        "moves": done.moves[:_MOVES_SHOWN],
        "moved": len(done.moves),
        "fields": [(name, value) for name, value in form.multi_items() if name not in _BUTTONS],
    }
    return visitor.form_page("admin/preview", site, _context(task, kind, form) | preview)


def _task_type(kind: str) -> type[Task]:
    if kind not in TASKS:
        raise NotFoundError("there is no page at this address")
    return TASKS[kind]


def _context(task: Task, kind: str, form: FormData | None) -> dict[str, Any]:
    action = address(task.ladder.name, "correct", kind=kind, id=task.id or None, sent="yes")
    return {"task": task, "heading": task.heading, "kind": kind, "action": action, "sheets": []} | task.context(form)


def _form_page(
    task: Task,
    kind: str,
    form: FormData | None,
    questions: Questions,
    error: Exception | None = None,
    status: int = 200,
) -> Response:
    values = task.initial() if form is None else dict(form)
    # After a conflict, the next preview starts from what the other admin left.
    if "version" not in values or isinstance(error, ConflictError):
        values = values | {"version": task.version}
    context = {"values": values, "questions": questions, "error": error, "roster": task.roster}
    return task.visitor.form_page("admin/task", task.site, _context(task, kind, form) | context, status)


def _choose_player(visitor: Visitor, ladder: Ladder, site: Site, kind: str, who: str) -> Response:
    roster, error = KnownPlayers(ladder), None
    if who.strip():
        try:
            return redirect(address(ladder.name, "correct", kind=kind, id=roster.require(who)))
        except InvalidInputError as refusal:
            error = refusal
    context = {"kind": kind, "who": who, "roster": roster, "error": error, "explanation": TASKS[kind].explanation}
    return visitor.form_page("admin/choose-player", site, context, 422 if error else 200)
