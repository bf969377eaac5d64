"""GasGAT in PyTorch Geometric: the peer of training.ts, which writes the folder and reads the JSON printed here."""

import json
import sys
import time
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
import torch_geometric
from torch_geometric.data import Batch, Data
from torch_geometric.nn import GATConv, global_max_pool, global_mean_pool

folder, threads = Path(sys.argv[1]), int(sys.argv[2])
torch.set_num_threads(threads)
job = json.loads((folder / "job.json").read_text())


def read(name, dtype=np.float32):
    return torch.from_numpy(np.fromfile(folder / name, dtype))


class GasGat(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.input = torch.nn.Linear(16, 128)
        self.layers = torch.nn.ModuleList(GATConv(128, 128 // heads, heads) for heads in (4, 4, 1))
        self.norms = torch.nn.ModuleList(torch.nn.LayerNorm(128) for _ in range(3))
        self.classifier = torch.nn.ModuleList(torch.nn.Linear(*size) for size in ((256, 128), (128, 64), (64, 2)))

    def forward(self, batch):
        def activate(values):
            return F.dropout(F.elu(values), job["dropout"], self.training)

        x = self.input(batch.x)
        for layer, norm in zip(self.layers, self.norms):
            x = norm(x + activate(layer(x, batch.edge_index)))
        x = torch.cat([pool(x, batch.batch, batch.num_graphs) for pool in (global_mean_pool, global_max_pool)], 1)
        for layer in self.classifier[:-1]:
            x = activate(layer(x))
        return self.classifier[-1](x)

    def views(self, of):
        """The values or gradients, in the order and layout of Solassay's parameters."""
        views = [of(self.input.weight).T, of(self.input.bias)]
        for layer, norm in zip(self.layers, self.norms):
            views += [of(layer.lin.weight).T, *map(of, (layer.att_src, layer.att_dst, layer.bias, norm.weight, norm.bias))]
        for layer in self.classifier:
            views += [of(layer.weight).T, of(layer.bias)]
        return views


nodes, edges = read("nodeCounts", np.int32).tolist(), read("edgeCounts", np.int32).tolist()
ends = torch.stack([read("edgeSources", np.int32), read("edgeTargets", np.int32)]).long().split(edges, 1)
features = read("features").view(-1, 16).split(nodes)
graphs = [Data(x=x, edge_index=index, y=torch.tensor([y])) for x, index, y in zip(features, ends, job["labels"])]
size = job["batchSize"]
# Collated before the clock starts, which favours the peer.
batches = [Batch.from_data_list(graphs[start : start + size]) for start in range(0, len(graphs), size)]

model = GasGat()
views = model.views(lambda parameter: parameter.data)
for view, values in zip(views, read("values").split([view.numel() for view in views])):
    view.copy_(values.view(view.shape))

model.eval()
loss = F.cross_entropy(model(batches[0]), batches[0].y)
loss.backward()
gradients = torch.cat([view.flatten() for view in model.views(lambda parameter: parameter.grad)])

model.train()
adam = torch.optim.Adam(model.parameters(), job["learningRate"], weight_decay=job["weightDecay"])
class_weights = 1 / torch.tensor(job["labels"]).bincount()


def epoch():
    wall, cpu = time.perf_counter(), time.process_time()
    for batch in batches:
        adam.zero_grad()
        F.cross_entropy(model(batch), batch.y, class_weights).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), job["maximumNorm"])
        adam.step()
    return {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}


print(json.dumps({
    "name": f"PyTorch Geometric {torch_geometric.__version__}, PyTorch {torch.__version__}",
    "loss": loss.item(),
    "gradients": gradients.tolist(),
    "epochs": [epoch() for _ in range(job["epochs"])],
}))
