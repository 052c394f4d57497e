from pathlib import Path

from corcheck.testing import Failure, Harness

SHOP = Path(__file__).parents[1] / "build/app/Shop.dll"


def test_the_app_is_undisturbed(corcheck: Harness) -> None:
    run = corcheck.run(SHOP, "2", "3")
    assert run.output == "total 5\n"
    assert run.findings() == []  # not even a warning


def test_every_module_is_listed(corcheck: Harness, tmp_path: Path) -> None:
    inventory = tmp_path / "inventory"
    run = corcheck.run(SHOP, env={"INVENTORY_FILE": str(inventory)})
    loaded = [event.fields["module"] for event in run.trace.events("ModuleLoadFinished")]
    assert "Shop.dll" in loaded
    assert inventory.read_text().split() == loaded


def test_a_module_that_the_runtime_will_not_name(corcheck: Harness, tmp_path: Path) -> None:
    inventory = tmp_path / "inventory"
    failure = Failure("GetModuleInfo", "CORPROF_E_DATAINCOMPLETE", call=2)
    corcheck.run(SHOP, env={"INVENTORY_FILE": str(inventory)}, inject=failure)
    assert inventory.read_text().split()[:2] == ["System.Private.CoreLib.dll", "unknown"]


def test_the_profiler_asks_for_no_more_than_it_needs(corcheck: Harness) -> None:
    corcheck.run(SHOP).trace.filecheck(
        """
        TEXT:     t1 ProfilerReady runtime={{.*}} mask=MONITOR_MODULE_LOADS
        TEXT:     t1 ModuleLoadFinished module=Shop.dll status=S_OK
        TEXT-NOT: JITCompilationStarted
        """
    )
