"""`tetspring profile` as a user runs it."""

import json
import os
import subprocess
import tempfile
import unittest
from html.parser import HTMLParser
from pathlib import Path

SOLID = "version: 1\nbodies:\n  - box: {size: [0.1, 0.1, 0.1], cells: [3, 3, 3]}\n"
CLOTH = "version: 1\nbodies:\n  - sheet: {size: [0.5, 0.5], cells: [6, 6]}\n"
AWKWARD_NAME = "<img src=x onerror=alert(1)>&amp;\"'%s%n é.yaml"


class Page(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.tags: list[str] = []
        self.attributes: set[str] = set()
        self.texts: list[str] = []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data: str) -> None:
        self.texts.append(data)


class Command(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def profile(self, name: str, scene: str, *options: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        (self.folder / name).write_text(scene)
        command = [os.environ["TETSPRING"], "profile", name, *options]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8", check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def test_json_and_page_of_the_ladder(self) -> None:
        report = json.loads(self.profile(AWKWARD_NAME, SOLID, "--compare", "--json", "--html", "p.html").stdout)
        self.assertEqual(report["input"], AWKWARD_NAME)
        self.assertTrue(report["device"])
        self.assertTrue(report["counters"] or report["why_no_counters"])
        ladder = report["ladder"]
        self.assertEqual(
            [rung["order"] or rung["kernels"] for rung in ladder],
            ["shuffled", "file", "morton", "rcm", "fused", "resident"],
        )
        for rung in [report, *ladder]:
            self.assertAlmostEqual(rung["tets_per_second"] * rung["step_us"] / 1e6, 135, delta=0.01)
            for key in "cache_hit", "alu_utilisation":
                self.assertTrue(0 < rung[key]["percent"] <= 100, rung[key])
                self.assertIn(rung[key]["source"], ["counter", "model"] if report["counters"] else ["model"])
            shares = sum(kernel["share_percent"] for kernel in rung["per_kernel"])
            self.assertAlmostEqual(shares + 100 * rung["between_kernels_us"] / rung["step_us"], 100, delta=0.01)
            self.assertIn(f"limit is {rung['limit']}:", rung["verdict"])

        page = Page(self.folder / "p.html")
        self.assertIn(AWKWARD_NAME, page.texts)
        self.assertFalse({"img", "script", "link"} & set(page.tags))
        self.assertFalse({"src", "href", "onerror"} & page.attributes)
        self.assertEqual((page.tags.count("circle"), page.tags.count("figure")), (6, 5))
        self.assertNotRegex((self.folder / "p.html").read_text(encoding="utf-8"), r"\b(nan|inf)\b|url\(")

        manual = Path("docs/profile.md").read_text(encoding="utf-8")
        for key in [*report, *report["per_kernel"][0]]:
            self.assertIn(f"`{key}`", manual)

    def test_text_of_cloth_says_where_its_figures_come_from(self) -> None:
        text = self.profile("\x1b[2J.yaml", CLOTH, "--no-counters", "--set", "solver.kernels=gather").stdout
        for words in "hinge_forces", "L1 cache hits", "ALU use", "Launch overhead", "per wall second", "turned off":
            self.assertIn(words, text)
        self.assertNotRegex(text, r"\d c\b|\x1b|\bnan\b")

    def test_a_path_that_cannot_run_is_named_and_the_rest_go_on(self) -> None:
        apart = [
            "--set",
            "bodies.0.box.cells=[1100,1,1]",
            "--set",
            "bodies.0.box.size=[11,0.01,0.01]",
            "--device",
            "cpu",
        ]
        ladder = json.loads(self.profile("s.yaml", SOLID, "--compare", "--json", *apart).stdout)["ladder"]
        self.assertEqual(["refused" in rung for rung in ladder], [False] * 5 + [True])
        self.assertIn("work-group", ladder[-1]["refused"])

    def test_a_page_that_cannot_be_written_keeps_the_report(self) -> None:
        done = self.profile("s.yaml", SOLID, "--html", "missing/p.html", status=1)
        self.assertIn("missing/p.html", done.stderr)
        self.assertIn("Whole step", done.stdout)

    def test_the_page_never_replaces_the_input(self) -> None:
        self.assertIn("input", self.profile("s.json", SOLID, "--html", "./s.json", status=2).stderr)
        self.assertEqual((self.folder / "s.json").read_text(), SOLID)

    def test_bad_input(self) -> None:
        self.assertIn("bodise", self.profile("s.yaml", "version: 1\nbodise: []\n", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
