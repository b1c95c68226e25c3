"""`agentmdp record`: which model and experiments its flags ask for."""

import argparse
from pathlib import Path

from agentmdp.models import EndpointModel, HuggingFaceModel, LanguageModel, recorded_model
from agentmdp.models.book_calls import EXPERIMENTS
from agentmdp.models.hugging_face import COURSE_MODEL, COURSE_REVISION
from agentmdp.models.recorder import record
from agentmdp.models.recordings import COURSE_RECORDINGS
from agentmdp.models.verifying import verify


def run_record(arguments: argparse.Namespace) -> bool:
    """False if --verify found a call that differs."""
    names, folder = arguments.only or list(EXPERIMENTS), arguments.out or COURSE_RECORDINGS
    if unknown := set(names) - set(EXPERIMENTS):
        raise ValueError(
            f"there is no experiment {min(unknown)!r}: choose from {', '.join(EXPERIMENTS)}"
        )
    model = _chosen_model(arguments, folder)
    try:
        if arguments.verify:
            checked, differences = verify(model, folder, names)
            print(*differences, f"{len(differences)} of {checked} calls differ.", sep="\n")
            return not differences
        record(model, folder, {name: EXPERIMENTS[name] for name in names})
        print(f"The recordings are in {folder}")
        return True
    finally:
        if isinstance(model, EndpointModel):
            print(", ".join(f"{count} {kind}" for kind, count in (+model.counts).items()))


def _chosen_model(arguments: argparse.Namespace, folder: Path) -> LanguageModel:
    if (arguments.model or arguments.endpoint) and not (arguments.model and arguments.out):
        raise ValueError("another model needs both --model and a folder of its own, with --out")
    if arguments.endpoint:
        return EndpointModel(arguments.model, arguments.endpoint)
    if arguments.verify:
        recorded = recorded_model(folder)
        return HuggingFaceModel(recorded.name, recorded.revision)
    if arguments.model:
        return HuggingFaceModel(arguments.model)
    return HuggingFaceModel(COURSE_MODEL, COURSE_REVISION)
