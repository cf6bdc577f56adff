"""A shop's recommender from a data frame.

python demo/shop.py shop
python examples/shop_from_frame.py shop/train.csv
"""

import sys

import pandas as pd

import onward

clicks = pd.read_csv(sys.argv[1], dtype=str)  # As text, so that the id 007 stays 007.

# Measure on sessions that are newer than all of those it has learned from.
ends = clicks.groupby("session_id")["timestamp"].transform("max")
is_recent = ends.rank(pct=True) > 0.9
model = onward.SessionModel.train(clicks[~is_recent])
print(model, f"recall@20 {model.evaluate(clicks[is_recent])['recall@20']:.2f}")

session = clicks["item_id"].head(2)
print("After", list(session), model.recommend(session, k=3, exclude_seen=True))
print(model.recommend_batch(clicks[is_recent], k=3).to_pandas().head(6))

model.save("shop.onward")
