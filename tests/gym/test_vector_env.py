import math
import os
import signal
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ClosedEnvironmentError, ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from psigene.gym import Env, VectorEnv
from psigene.study import Mistake

OPTIONS = {
    "observe": ["a.level", "time"],
    "act": {"a.inflow": (0, 0.6), "a.is_open": None},
    "reward": lambda sim: -sim["a"].spent,
    "terminate": "a.is_empty",
    "vary": {"a.level": (1, 3)},
    "backend": "python",
}


@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_it_gives_what_gymnasiums_own_gives(tanks, mode):
    own = VectorEnv(tanks, 5, workers=2, autoreset_mode=mode, **OPTIONS)
    makers = [partial(Env, tanks, **OPTIONS)] * 5
    theirs = SyncVectorEnv(makers, autoreset_mode=mode)
    assert own.action_space == theirs.action_space
    assert own.metadata["autoreset_mode"] == mode
    assert data_equivalence(own.reset(seed=3), theirs.reset(seed=3), exact=True)
    own.action_space.seed(1)
    endings = 0
    for _ in range(15):
        actions = own.action_space.sample()
        result = own.step(actions)
        assert data_equivalence(result, theirs.step(actions), exact=True)
        endings += (mask := result[2] | result[3]).sum()
        if mode is AutoresetMode.DISABLED and mask.any():
            both = (each.reset(options={"reset_mask": mask}) for each in (own, theirs))
            assert data_equivalence(*both, exact=True)
    assert endings > 10
    own.close()


def test_errors_leave_it_usable_until_a_worker_dies(tanks):
    envs = gymnasium.make_vec(
        "psigene/Scenario-v0",
        num_envs=4,
        workers=2,
        scenario=tanks,
        observe=["time", lambda sim: os.getpid()],
        act={"a.pumps": [1, 13], "b.pumps": [1]},
        backend="python",
    )
    calm = np.zeros((4, 2))
    with pytest.raises(ResetNeeded):
        envs.step(calm)
    processes = envs.reset()[0][:, 1].astype(int).tolist()
    assert processes[:2] == [os.getpid()] * 2 != processes[2:]
    with pytest.raises(ValueError, match=r"copy 3: the action for b.pumps is nan"):
        envs.step([*calm[:3], [0, math.nan]])
    with pytest.raises(ValueError, match=r"shape \(4, 2\), not \(3, 2\)"):
        envs.step(calm[:3])
    assert envs.step(calm)[0][:, 0].tolist() == [2] * 4
    for copy in 0, 3:
        with pytest.raises(OSError, match="burst"):
            envs.step(np.eye(4)[copy, :, None] * [1, 0])
        with pytest.raises(ResetNeeded):
            envs.step(calm)
        assert envs.reset()[0][:, 0].tolist() == [0] * 4
    assert envs.get_attr("action_names") == (["a.pumps", "b.pumps"],) * 4
    os.kill(processes[3], signal.SIGKILL)
    with pytest.raises(RuntimeError, match="a worker process has died"):
        envs.step(calm)
    envs.close()
    with pytest.raises(ClosedEnvironmentError):
        envs.reset()
    with pytest.raises(ProcessLookupError):
        os.kill(processes[3], 0)


def test_the_number_of_copies_is_checked(tanks):
    with pytest.raises(Mistake, match="num_envs: it is a whole number from 1"):
        VectorEnv(tanks, 0, observe="time")
