import os
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_does_the_main_job_outside_the_checkout(tmp_path):
    def run(*arguments, **options):
        done = subprocess.run(
            [sys.executable, *arguments], capture_output=True, text=True, **options
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    site = tmp_path / "site"
    flags = ["--no-deps", "--no-index", "--no-build-isolation"]
    run("-m", "pip", "install", *flags, "--target", site, ROOT)
    # With -S, the libraries are on the path but the link to the checkout is not.
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), sysconfig.get_path("purelib")])}

    def citedesk(*arguments, **options):
        return run("-S", site / "bin" / "citedesk", *arguments, env=env, **options)

    assert "Scan the QR code" in citedesk("start", input="how do I turn on 2FA?\n")
    migrate = "import bots.ledger.database as d, pathlib as p; d.Ledger.at_path(p.Path('ledger'))"
    assert run("-S", "-c", f"{migrate}; print(d.__file__)", env=env).startswith(str(site))
    citedesk("report", "--html", "report.html")
    assert "</html>" in Path("report.html").read_text("utf-8")
