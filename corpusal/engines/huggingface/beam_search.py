"""The beam search of transformers' `generate` with early stopping, but finished sentences leave.

`generate` carries every sentence until the longest of its batch has ended.
"""

from collections.abc import Sequence

import torch

from corpusal.engines.huggingface.network import Network, Source


@torch.no_grad()
def beam_search(network: Network, sources: Sequence[Source], beam: int) -> list[list[list[int]]]:
    """Each source's `beam` translations, best first, as ids that end in an end token."""
    device, penalty = network.device, network.model.generation_config.length_penalty
    stops = torch.tensor(network.stops, device=device)
    limits = torch.tensor([source.limit for source in sources], device=device)
    finished: list[list[tuple[float, list[int]]]] = [[] for _ in sources]
    going = torch.arange(len(sources), device=device)  # (S,) the sentences that are left
    ids = going.new_empty((len(sources), 0))  # (S × W, T); W is 1 at first, and then `beam`
    scores = torch.zeros((len(sources), 1), device=device)  # (S, W)
    steps = network.steps(sources)
    log_probs = next(steps)
    while True:
        (left, width), words = scores.shape, log_probs.shape[-1]
        log_probs = log_probs.view(left, width, words)
        is_due = limits[going] <= ids.shape[1]
        log_probs[is_due] = -torch.inf
        log_probs[is_due, :, network.end] = 0
        # So many that `beam` go on even if each hypothesis ends in each way.
        wanted = min((len(stops) + 1) * beam, width * words)
        scores, places = (scores[:, :, None] + log_probs).flatten(1).topk(wanted)  # (S, wanted)
        tokens = places % words
        rows = places // words + width * torch.arange(left, device=device)[:, None]
        ends = torch.isin(tokens, stops)

        length = (ids.shape[1] + 1) ** (1.0 if penalty is None else penalty)
        sentences = going.tolist()
        for at, rank in ends[:, :beam].nonzero().tolist():
            whole = [*ids[rows[at, rank]].tolist(), int(tokens[at, rank])]
            finished[sentences[at]].append((float(scores[at, rank]) / length, whole))
        is_open = torch.tensor([len(finished[each]) < beam for each in sentences], device=device)
        is_open &= ~is_due
        if not is_open.any():
            ranked = (sorted(each, key=lambda found: -found[0]) for each in finished)
            return [[whole for _, whole in each[:beam]] for each in ranked]

        scores, kept = scores.masked_fill(ends, -torch.inf).topk(beam)
        tokens, rows = (each.gather(1, kept)[is_open].flatten() for each in (tokens, rows))
        going, scores = going[is_open], scores[is_open]
        ids = torch.cat([ids[rows], tokens[:, None]], 1)
        log_probs = steps.send((tokens, rows))
