"""The dashboards' queries, as Grafana would send them."""

import json
import re
from string import Template

from tests.needs import ROOT

FOLDER = ROOT / "deploy" / "grafana"
DASHBOARDS = {path.stem: json.loads(path.read_text()) for path in (FOLDER / "dashboards").glob("*.json")}


def empty_queries(deployment, name, **chosen):
    """The variables and panels of a dashboard that get no data from Prometheus."""
    dashboard, empty = DASHBOARDS[name], []
    values = {"__rate_interval": "5m", "__interval": "5m"}
    for variable in dashboard["templating"]["list"]:
        query = Template(variable["query"]).substitute(values)
        series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", query).groups()
        value = chosen.get(variable["name"], variable["current"]["value"])
        value = values[variable["name"]] = variable["allValue"] if value == "$__all" else value
        offered = deployment.prometheus(f"label/{label}/values", **{"match[]": series})
        if not any(re.fullmatch(value, one) for one in offered):
            empty.append(query)
    for panel in dashboard["panels"]:
        for target in panel.get("targets", ()):
            query = Template(target["expr"]).substitute(values)
            # A graph needs a point at some time, and any other panel needs one now.
            found = deployment.query(query if target.get("instant") else f"last_over_time(({query})[5m:1s])")
            labels = set(re.findall(r"\{\{(\w+)\}\}", target.get("legendFormat", "")))
            if not any(one["value"][1] != "NaN" and labels <= one["metric"].keys() for one in found):
                empty.append(query)
    return empty
