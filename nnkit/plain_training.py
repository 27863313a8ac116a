"""What `train` does, as one plain loop. Read this one, or copy it and change it. `train` is tested against it."""

import numpy as np

from nnkit.descent import Run
from nnkit.inputs import Array
from nnkit.losses import LOSSES
from nnkit.mlp import MLP, flatten, unflatten
from nnkit.optimizers import Optimizer


def plain_train(
    net: MLP,
    X: Array,
    y: Array,
    optimizer: Optimizer,
    epochs: int = 1000,
    batch_size: int | None = None,
    seed: int = 0,
    *,
    loss: str = "log",
    validation: tuple[Array, Array] | None = None,
    weight_decay: float = 0,
    dropout: float = 0,
    patience: int | None = None,
) -> Run:
    """Train a copy of a new network as `train` would, but slowly, and without checking the options."""
    net, rng, state = net.copy(), np.random.default_rng(seed), None
    n, size = len(X), batch_size or len(X)
    losses, validation_losses = [], []
    best, best_epoch = net, 0
    for epoch in range(epochs):
        order = rng.permutation(n) if size < n else np.arange(n)
        total = 0.0
        for rows in np.split(order, range(size, n, size)):
            masks = []
            for width in net.sizes[1:-1] if dropout else []:
                kept = rng.random((len(rows), width), np.float32) >= dropout
                masks.append(kept.astype(net.dtype) / (1 - dropout))
            outputs, gradients = net.backpropagate(X[rows], y[rows], loss, masks)
            gradients = [(dW + weight_decay * W, db) for (dW, db), (W, _) in zip(gradients, net.layers)]
            theta, state = optimizer.step(flatten(net.layers), flatten(gradients), state)
            net.layers = unflatten(theta, net.sizes)
            total += len(rows) * LOSSES[loss].function(outputs, y[rows])
        losses.append(total / n)
        if validation:
            validation_losses.append(net.loss(*validation, loss))
        if patience:
            if epoch == 0 or validation_losses[epoch] < validation_losses[best_epoch]:
                best, best_epoch = net.copy(), epoch
            elif epoch - best_epoch >= patience:
                break
    return Run(best if patience else net, np.array(losses), np.array(validation_losses) if validation else None)
