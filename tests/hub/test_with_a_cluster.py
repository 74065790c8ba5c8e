import pytest

from tests.dask_cluster import DaskCluster
from tests.hub.desks import BOTS
from tests.support import need


@pytest.mark.slow
def test_a_job_that_a_cluster_plays_is_shared_on_the_hub(alice, team, tmp_path_factory):
    need("bwrap")
    with DaskCluster(tmp_path_factory.mktemp("dask")) as cluster:
        cluster.add("only", PLAYTROUPE_PROJECT=str(alice.folder))
        cluster.wait()
        ran = alice(*BOTS, "--actions", 60, "--cluster", cluster.address)
    assert ran.code == 1 and ran.json["conditions"]["cluster"], ran.err
    assert [finding.id for finding in team.bob.findings()] == [ran.json["findings"][0]["id"]]
    assert team.bob.job(ran.json["job"]).has_report
