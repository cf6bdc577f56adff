import pytest
from shop import write_shop


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    write_shop(folder, sessions=4000)
    return folder


@pytest.fixture(scope="session")
def shop_model(onward, shop):
    model = shop / "shop.onward"
    onward.run("sessions", "train", shop / "train.csv", "--items", shop / "items.csv", "-o", model)
    return model
