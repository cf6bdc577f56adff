"""The package among threads, forks, signals and exits."""

import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import onward as ow

SESSION = ["tent-nordic", "sleeping-bag-nordic"]


def test_a_model_pickles(model):
    copy = pickle.loads(pickle.dumps(model))
    assert copy.recommend(SESSION) == model.recommend(SESSION)
    assert copy.items() == model.items()
    assert pickle.loads(pickle.dumps(model.recommend(["x"]))).unknown == ["x"]


def test_threads_share_a_model(shop_model, model):
    ids = model.items()["item_id"].to_pylist()
    fresh = ow.load(shop_model, threads=1)

    def ask(asked, i):
        return asked.recommend(ids[i : i + i % 4]), asked.similar(ids[i])

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda i: ask(fresh, i), range(len(ids))))
    assert answers == [ask(model, i) for i in range(len(ids))]


def test_threads_may_make_their_first_calls_together(python, shop_model):
    script = """
import sys, time, onward
from concurrent.futures import ThreadPoolExecutor
model = onward.load(sys.argv[1], threads=1)
def ask(i):
    time.sleep(0.02 * i)
    return model.recommend_batch([["tent-pro"]], 1).num_rows
print(sum(ThreadPoolExecutor(16).map(ask, range(16))))
"""
    assert python("-c", script, shop_model) == "16\n"


def test_the_engine_lets_other_threads_run(model, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    writer = threading.Timer(0.1, (tmp_path / "pipe").write_text, [" ".join(SESSION)])
    writer.start()
    # This waits for the pipe, and would wait for ever if it held the GIL.
    assert model.evaluate(tmp_path / "pipe")["examples"] == 1


def test_a_forked_child_trains_and_recommends(python, shop):
    script = """
import multiprocessing, sys, onward
def work(_):
    return onward.SessionModel.train(sys.argv[1], epochs=1, dim=16, threads=2).recommend(["tent-pro"])
first = work(0)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map_async(work, [0]).get(60) == [first] == [work(0)])
"""
    assert python("-c", script, shop / "test.csv") == "True\n"


def test_ctrl_c_stops_training_in_the_midst_of_an_epoch(python, shop):
    script = """
import logging, os, signal, sys, threading, onward
def after_reading(record):
    threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
    logging.disable()
logging.getLogger("onward").addFilter(after_reading)
try:
    onward.SessionModel.train(sys.argv[1], dim=1024, batch=1, on_epoch=sys.exit)
except KeyboardInterrupt:
    print("stopped")
"""
    assert python("-c", script, shop / "train.csv") == "stopped\n"


def test_the_interpreter_exits_while_daemon_threads_compute(python, shop, shop_model):
    script = """
import sys, threading, onward
model, started = onward.load(sys.argv[1], threads=1), threading.Event()
def ask():
    while True:
        model.recommend(["tent-pro"])
def train():
    onward.SessionModel.train(sys.argv[2], epochs=1000, threads=1, on_epoch=lambda _: started.set())
for work in (ask, ask, train):
    threading.Thread(target=work, daemon=True).start()
print(started.wait(60))
"""
    assert python("-c", script, shop_model, shop / "test.csv") == "True\n"
