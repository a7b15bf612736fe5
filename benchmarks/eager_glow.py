"""The baseline: RockFlow's Glow as its authors run it, in eager float32 PyTorch.

The weights are random, since only time counts. A step costs the same in either direction.
"""

import statistics
import time
from collections.abc import Callable

import torch
from torch import Tensor, nn

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
torch.backends.cudnn.benchmark = True


class ActNorm(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.shift = nn.Parameter(torch.zeros(channels, 1, 1))
        self.log_scale = nn.Parameter(torch.zeros(channels, 1, 1))

    def forward(self, x: Tensor) -> Tensor:
        return (x + self.shift) * self.log_scale.exp()


class FlowStep(nn.Module):
    def __init__(self, channels: int, hidden: int) -> None:
        super().__init__()
        mixing = nn.Conv2d(channels, channels, 1, bias=False)
        nn.init.orthogonal_(mixing.weight)
        self.mix = nn.Sequential(ActNorm(channels), mixing)
        self.coupling = nn.Sequential(
            nn.Conv2d(channels // 2, hidden, 3, padding=1, bias=False),
            ActNorm(hidden),
            nn.ReLU(),
            nn.Conv2d(hidden, hidden, 1, bias=False),
            ActNorm(hidden),
            nn.ReLU(),
            nn.Conv2d(hidden, channels, 3, padding=1),
        )

    def forward(self, x: Tensor) -> Tensor:
        kept, changed = self.mix(x).chunk(2, 1)
        shift, scale = self.coupling(kept).chunk(2, 1)
        return torch.cat([kept, (changed + shift) * torch.sigmoid(scale + 2)], 1)


class Glow(nn.Module):
    def __init__(self, levels: int, depth: int, hidden: int) -> None:
        super().__init__()
        self.levels = nn.ModuleList(
            nn.Sequential(*(FlowStep(4 << level, hidden) for _ in range(depth)))
            for level in range(levels)
        )
        self.to(DEVICE)

    def forward(self, x: Tensor) -> Tensor:
        for level in self.levels:
            x = level(nn.functional.pixel_unshuffle(x, 2)).chunk(2, 1)[0]
        return x


def median_seconds(work: Callable[[], object]) -> float:
    """Of three runs, after one to warm up."""
    times = []
    for _ in range(4):
        start = time.perf_counter()
        work()
        if DEVICE == "cuda":
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def step_seconds(model: Glow, batch: int, patch: int) -> float:
    optimiser = torch.optim.Adamax(model.parameters(), lr=1e-5)

    def step() -> None:
        optimiser.zero_grad()
        model(torch.rand(batch, 1, patch, patch, device=DEVICE)).square().mean().backward()
        optimiser.step()

    return median_seconds(step)


def volume_seconds(model: Glow, size: int) -> float:
    """Timed on one batch of slices, and scaled up to the cube."""
    slices = min(size, (128**3 if DEVICE == "cuda" else 16 * 128**2) // size**2)
    noise = torch.randn(slices, 1, size, size, device=DEVICE)
    with torch.no_grad():
        return median_seconds(lambda: model(noise)) * size / slices
