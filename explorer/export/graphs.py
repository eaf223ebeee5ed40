"""Networks for Gephi, Cytoscape, networkx and VOSviewer."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Iterable
from typing import Any

import networkx as nx
import numpy as np

from explorer.errors import InputError

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
GROUPS = ("side", "topics", "community", "category", "kind", "number")  # the first present gives clusters
NO_TAGS = str.maketrans("<>", "＜＞")  # VOSviewer Online shows a tag in a label as "[object Object]"
LAYOUT = {"attraction": 2, "repulsion": -1}  # VOSviewer's own values squeeze a sparse network into a line
MOST_CLUSTERS = 1_000  # VOSviewer's limit; further groups share the last


def xml_safe(text: str) -> str:
    """One line, without the control characters that XML cannot hold."""
    return " ".join(NOT_XML.sub(" ", text).split())


def gexf_file(graph: nx.Graph) -> bytes:
    """A graph that was drawn keeps its positions, sizes and colours."""
    graph = _plain(graph)
    for node in graph.nodes.values():
        if "diameter" in node:
            del node["drawn_label"]
            node["viz"] = {
                "position": {"x": node.pop("x"), "y": -node.pop("y"), "z": 0.0},
                "size": node.pop("diameter") / 2,
                "color": dict(zip("rgb", bytes.fromhex(node.pop("colour")[1:]), strict=True)) | {"a": 1.0},
            }
    output = io.BytesIO()
    nx.write_gexf(graph, output)
    return output.getvalue()


def graphml_file(graph: nx.Graph) -> bytes:
    output = io.BytesIO()
    nx.write_graphml_xml(_plain(graph), output)
    return output.getvalue()


def vosviewer_json(graph: nx.Graph) -> bytes:
    """For VOSviewer and VOSviewer Online, which lay the network out themselves."""
    content = {"network": _vosviewer(graph), "config": {"parameters": LAYOUT}}
    return json.dumps(content, ensure_ascii=False, indent=1).encode()


def vosviewer_zip(graph: nx.Graph) -> bytes:
    """VOSviewer's map file and network file, and the JSON file that holds both."""
    network, output = _vosviewer(graph), io.BytesIO()
    files = {
        "map.txt": b"id\tlabel\tcluster\r\n" + _tabbed(item.values() for item in network["items"]),
        "network.txt": _tabbed(link.values() for link in network["links"]),
        "network.json": vosviewer_json(graph),
    }
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return output.getvalue()


def _vosviewer(graph: nx.Graph) -> dict[str, list[dict[str, Any]]]:
    if len(graph) < 3 or not graph.number_of_edges():
        raise InputError("VOSviewer needs three nodes and an edge. Save this network as GEXF or GraphML.")
    graph, clusters, items = nx.convert_node_labels_to_integers(_plain(graph), 1), dict[str, int](), []
    for number, node in graph.nodes.items():
        group = next((str(node[name]).partition("; ")[0] for name in GROUPS if name in node), "")
        cluster = min(clusters.setdefault(group, len(clusters) + 1), MOST_CLUSTERS)
        items.append({"id": number, "label": node["label"].translate(NO_TAGS), "cluster": cluster})
    links = [
        {
            "source_id": one,
            "target_id": other,
            "strength": max(weight, 1e-4),
        }  # positive, and with no exponent
        for one, other, weight in graph.edges(data="weight", default=1)
    ]
    return {"items": items, "links": links}


def _tabbed(rows: Iterable[Iterable[Any]]) -> bytes:
    output = io.StringIO()
    # VOSviewer also parts columns at commas and semicolons, unless they are quoted.
    csv.writer(output, "excel-tab", quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return output.getvalue().encode()


def _plain(graph: nx.Graph) -> nx.Graph:
    """A copy with text keys, a label on each node, and attributes of one simple type each."""
    plain, keys = type(graph)(), {}
    for node, about in graph.nodes.items():
        text = key = NOT_XML.sub("\ufffd", ":".join(map(str, node)) if isinstance(node, tuple) else str(node))
        while key in plain:
            key += "'"
        keys[node] = key
        plain.add_node(key, **{"label": text} | about)
    plain.add_edges_from((keys[one], keys[other], about) for one, other, about in graph.edges(data=True))
    _simplify(list(plain.nodes.values()))
    _simplify(list(plain.edges.values()))
    return plain


def _simplify(parts: list[dict[str, Any]]) -> None:
    kinds: dict[str, set[type]] = {}
    for about in parts:
        for name, value in list(about.items()):
            if value is None:
                del about[name]
                continue
            value = value.item() if isinstance(value, np.generic) else value
            value = "; ".join(map(str, value)) if isinstance(value, list | tuple) else value
            about[name] = value if isinstance(value, int | float) else xml_safe(str(value))
            kinds.setdefault(name, set()).add(type(about[name]))
    for about in parts:
        about.update(
            {
                name: (str if str in kinds[name] else float)(about[name])
                for name in about
                if len(kinds[name]) > 1
            }
        )
