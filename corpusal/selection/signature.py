"""A batch's signature: its strategy, settings, seed, aim, model and version, in one line."""

import hashlib
import json

from corpusal import __version__
from corpusal.selection.candidates import Context
from corpusal.selection.strategy import Strategy


def sign(context: Context, strategy: Strategy, shortlister: list[Strategy]) -> str:
    request = context.request
    parts = {
        "strategy": request.strategy,
        **strategy.settings(),
        "seed": request.seed,
        **strategy.basis(context),
        "case": "fold" if context.database.settings.case_fold else "keep",
        "where": request.where and digest(request.where),
        "aim": request.aimed_at and request.aimed_at.digest,
        "near-copies": "yes" if request.near_copies else None,
    }
    for cheap in shortlister:
        terms = digest([cheap.settings(), dict(cheap.basis(context))])
        parts["shortlist"] = f"{request.shortlist},{request.shortlist_by},{terms}"
    parts["version"] = __version__
    return "|".join(f"{name}:{value}" for name, value in parts.items() if value is not None)


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:8]
