"""winprob model"""

from winprob_services.bus.settings import BusSettings
from winprob_services.model.settings import ModelSettings
from winprob_services.web.settings import WebSettings


def model(
    *,
    settings: ModelSettings = ModelSettings(),
    web: WebSettings = WebSettings(),
    bus: BusSettings = BusSettings(),
) -> None:
    """Run the model service alone. Any number of replicas share the shards."""
    from winprob_services.cli.alone import run_alone
    from winprob_services.model.service import serve

    run_alone("model", bus, web, lambda bus, listener: serve(bus, settings, web, listener))
