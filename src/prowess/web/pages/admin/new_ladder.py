"""Making a ladder."""

import re
from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from prowess.ladder import checks
from prowess.model.errors import ConflictError, InvalidInputError
from prowess.model.names import search_key
from prowess.systems import DEFAULT
from prowess.web.pages.admin.tasks.settings import chosen_system, options_of, system_summaries, time_zones
from prowess.web.pages.fields import field
from prowess.web.pages.visitor import SignedForm, Visiting, Visitor, address, redirect

router = APIRouter()


@router.get("/new")
def new_ladder_form(visitor: Visiting) -> Response:
    visitor.require_server_key()
    return _form_page(visitor, {"system": DEFAULT})


@router.post("/new")
def new_ladder(visitor: Visiting, form: SignedForm) -> Response:
    key = visitor.require_server_key()
    try:
        name = _ladder_name(field(form, "name"))
        visitor.database.create_ladder(name, chosen_system(form), by=key.signature, **options_of(form))
    except (InvalidInputError, ConflictError) as error:
        return _form_page(visitor, form, error)
    return redirect(address(name, "import"))


def _ladder_name(typed: str) -> str:
    """The name is part of every address, so "Café Chess" becomes cafe-chess."""
    name = (
        typed.strip()
        if checks.is_ladder_name(typed.strip())
        else "-".join(map(search_key, re.split(r"[\s/]+", typed.strip())))
    )
    if not checks.is_ladder_name(name):
        raise InvalidInputError(
            "a ladder's name is part of its address: use up to 64 letters from a to z, digits and spaces"
        )
    return name


def _form_page(visitor: Visitor, values: Mapping[str, Any], error: Exception | None = None) -> Response:
    context = {"values": values, "error": error, "zones": time_zones(), "systems": system_summaries()}
    return visitor.form_page("admin/new-ladder", None, context, 422 if error else 200)
