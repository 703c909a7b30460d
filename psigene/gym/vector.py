"""The VectorEnv: many copies of an environment, shared out among the cores."""

import os
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, pairwise
from numbers import Integral
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ClosedEnvironmentError, ResetNeeded
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ..study import Mistake, Scenario
from ..support.processes import processors
from .env import Env, Observation
from .shards import LocalShard, RemoteShard

MOST_COPIES = 100_000

Infos = dict[str, Any]


class VectorEnv(gymnasium.vector.VectorEnv[Observation, Any, NDArray[Any]]):
    """So many copies as `num_envs` says of `Env(scenario, **options)`, stepped together.

    They are shared out among `workers` processes, by default one for each core, of which
    this process is the first. The results do not depend on that. `autoreset_mode` is one
    of Gymnasium's. Raises Mistake as Env does.
    """

    def __init__(
        self,
        scenario: Scenario | str | os.PathLike[str],
        num_envs: int,
        *,
        workers: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        self._shards: list[LocalShard | RemoteShard] = []
        self.num_envs = _count("num_envs", num_envs)
        count = min(
            num_envs, processors() if workers is None else _count("workers", workers)
        )
        borders = [num_envs * at // count for at in range(count + 1)]
        self._slices = [slice(*each) for each in pairwise(borders)]
        self._mode = AutoresetMode(autoreset_mode)
        self.metadata = {"render_modes": [], "autoreset_mode": self._mode}
        self._is_under_way = False
        if not isinstance(scenario, Scenario):
            scenario = Scenario.load(scenario)
        make = partial(Env, scenario, **options)
        self._describe(make())
        self._start(scenario, [make] * num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, Infos]:
        """Begin an episode in each copy, and return the observations and what was drawn.

        The copies get `seed`, `seed + 1` and so on, or each its own from a list. `options`
        are as for Env, and may have a `reset_mask` of the copies that are meant.
        """
        seeds, options = self._seeds(seed), dict(options or {})
        mask = options.pop("reset_mask", None)
        if mask is not None and np.shape(mask) != (self.num_envs,):
            raise ValueError(
                f"`reset_mask` has a bool for each of {self.num_envs} copies"
            )
        if mask is not None and not self._is_under_way:
            raise ResetNeeded("no episodes are under way; call reset() without a mask")
        self._is_under_way = False
        for shard, part in self._parts():
            own = None if mask is None else np.asarray(mask, bool)[part]
            shard.ask("restart", seeds[part], options, own)
        observations, infos = zip(*self._answers(), strict=True)
        self._is_under_way = True
        return np.concatenate(observations), self._joined(infos)

    def step(
        self, actions: Any
    ) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], Infos]:
        """Step each copy with its row of `actions`, and return the batched results.

        Raises ValueError, and changes nothing, if one of the actions is wrong.
        """
        parts = self._parts()
        if not self._is_under_way:
            raise ResetNeeded("no episodes are under way; call reset()")
        batch = self._actions.batch(actions, self.num_envs)
        self._is_under_way = False
        for shard, part in parts:
            shard.ask("step", _rows(batch, part))
        *columns, infos = zip(*self._answers(), strict=True)
        self._is_under_way = True
        observations, rewards, terminations, truncations = map(np.concatenate, columns)
        return observations, rewards, terminations, truncations, self._joined(infos)

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Return what each copy's method of this `name` gives for `args` and `kwargs`.

        For an attribute, return its values.
        """
        for shard, _ in self._parts():
            shard.ask("call", name, *args, **kwargs)
        return tuple(chain.from_iterable(self._answers()))

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """Return each copy's attribute of this `name`."""
        return self.call(name)

    def close_extras(self, **kwargs: Any) -> None:
        """Internal: `close` ends the workers through it."""
        for shard in self._shards:
            shard.close()

    def _describe(self, env: Env) -> None:
        self._actions = env.actions
        self.observation_names = env.observation_names
        self.action_names = env.action_names
        self.single_observation_space = env.observation_space
        self.single_action_space = env.action_space
        self.observation_space = batch_space(env.observation_space, self.num_envs)
        self.action_space = batch_space(env.action_space, self.num_envs)

    def _start(self, scenario: Scenario, makers: list[Any]) -> None:
        first, *others = (
            partial(_Copies, makers[part], autoreset_mode=self._mode)
            for part in self._slices
        )
        try:
            self._shards.extend(RemoteShard(scenario.project, each) for each in others)
            self._shards.insert(0, LocalShard(first))
            self._answers()
        except BaseException:
            self.close()
            raise

    def _parts(self) -> Iterable[tuple[LocalShard | RemoteShard, slice]]:
        if self.closed:
            raise ClosedEnvironmentError("the VectorEnv is closed")
        return zip(self._shards, self._slices, strict=True)

    def _answers(self) -> list[Any]:
        return [shard.answer() for shard in self._shards]

    def _seeds(self, seed: Any) -> list[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if isinstance(seed, Integral):
            return [int(seed) + at for at in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise ValueError(f"there are {self.num_envs} copies, but {len(seed)} seeds")
        return [None if each is None else int(each) for each in seed]

    def _joined(self, infos: Sequence[Infos]) -> Infos:
        """A shard has only the keys that one of its own copies has."""
        whole: Infos = {}
        for key in dict.fromkeys(chain.from_iterable(infos)):
            sample = next(each[key] for each in infos if key in each)
            if isinstance(sample, dict):
                whole[key] = self._joined([each.get(key, {}) for each in infos])
                continue
            filler = None if sample.dtype == object else 0
            whole[key] = np.full(
                (self.num_envs, *sample.shape[1:]), filler, sample.dtype
            )
            for each, part in zip(infos, self._slices, strict=True):
                whole[key][part] = each.get(key, filler)
        return whole


class _Copies(SyncVectorEnv):
    def restart(
        self, seeds: list[int | None], options: Infos, mask: NDArray[np.bool_] | None
    ) -> tuple[Any, Infos]:
        """As `reset`, which refuses a mask that has none of these copies."""
        if mask is None:
            return self.reset(seed=seeds, options=options)
        if mask.any():
            return self.reset(seed=seeds, options=options | {"reset_mask": mask})
        return self._observations, {}


def _count(name: str, given: int) -> int:
    if not isinstance(given, Integral) or not 1 <= given <= MOST_COPIES:
        raise Mistake(
            f"{name}: it is a whole number from 1 to {MOST_COPIES}, not {given!r}"
        )
    return int(given)


def _rows(batch: Any, part: slice) -> Any:
    if isinstance(batch, dict):
        return {name: column[part] for name, column in batch.items()}
    return batch[part]
