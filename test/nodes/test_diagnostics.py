import numpy as np

from capable_ros.nodes.diagnostics import HealthReport


def test_the_log_names_an_impairment_at_once_and_its_kind_once_that_has_settled():
    report = HealthReport("/")
    report.begin("panda_", estimated=True)

    def log(down, up, ticks):
        capability = np.ones((7, 2))
        capability[2] = down, up
        lines = [line for _ in range(ticks) for line in report.step(capability, "", False)]
        return [line.partition(":")[0] for line in lines]

    assert log(1, 0.1, 6) == ["joint3 does not follow its commands"]
    assert log(0, 0, 60) == ["joint3 does not move"]
    assert log(0.3, 0.3, 3) + log(0, 0, 60) == []
    assert log(1, 0, 60) == ["joint3 is blocked in its positive direction"]
    assert log(1, 1, 1) == ["joint3 follows its commands"]
