"""A real Dask scheduler and workers on loopback, each in a folder of its own."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager, suppress

from helpers import wait_until


@contextmanager
def dask_cluster(folder, environments):
    """Yield the scheduler's address and a worker process for each dict of variables."""
    from distributed import Client

    processes = []

    def launch(name, *arguments, **environment):
        (folder / name).mkdir()
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
        ]
        command += ["--dashboard-address", "127.0.0.1:0"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        environment = os.environ | environment
        processes.append(subprocess.Popen(command, cwd=folder / name, env=environment, **quiet))

    def address():
        with suppress(OSError, ValueError):
            return json.loads((folder / "scheduler/address.json").read_text())["address"]

    try:
        launch("scheduler", "scheduler", "--port", "0", "--scheduler-file", "address.json")
        scheduler = wait_until(address)
        for number, environment in enumerate(environments):
            worker = ["worker", scheduler, "--nthreads", "1", "--no-nanny"]
            launch(f"worker{number}", *worker, **environment)
        with Client(scheduler, set_as_default=False) as client:
            client.wait_for_workers(len(environments), timeout=180)
        yield scheduler, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()
