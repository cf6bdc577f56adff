"""A city's route model from an OpenStreetMap file and raw GPS.

python demo/city.py city
python examples/city_from_gps.py city/map.osm city/gps.csv
"""

import sys

import onward

network = onward.Network(sys.argv[1])
trips = network.match(sys.argv[2])
model = onward.RouteModel.train(trips, network)
print(model)

edges = trips["edges"][0].as_py()
print("After", edges[:2], model.next(edges[:2], to=edges[-1]))
for route in model.plan(edges[0], edges[-1], k=2):
    print(f"{route['probability']:.0%} of drivers take {route['length_m']:.0f} m:", *route["edges"])

scores = model.score(trips).sort_by([("score", "descending")])
print("The worst detour:", scores.select(["trip_id", "excess_m"]).to_pylist()[0])

model.save("city.onward")
