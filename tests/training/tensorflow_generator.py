"""Computes the released generator's layers in TensorFlow, narrower and with random weights.

Reads layers.npy. Writes the checkpoint SC-FEGAN.ckpt and the RGB result picture.npy.
"""

import numpy as np

from facewright.training.paper.converting import import_tensorflow

tf = import_tensorflow()
rng, variables = np.random.default_rng(0), {}


def variable(name, *shape):
    values = rng.normal(0, 2 / np.sqrt(np.prod(shape[:3])) if shape[1:] else 0.2, shape)
    return variables.setdefault(f"generator/{name}", tf.Variable(values, dtype=tf.float32))


def gated(x, name, width, size=3, stride=1, rate=1, lrn=True, relu=True):
    feature, gate = (
        tf.nn.conv2d(
            x,
            variable(f"{scope}/kernel", size, size, x.shape[3], width),
            stride,
            "SAME",
            dilations=rate,
        )
        + variable(f"{scope}/bias", width)
        for scope in (name, f"{name}_g")
    )
    feature = tf.nn.local_response_normalization(feature, bias=5e-5) if lrn else feature
    return (tf.nn.leaky_relu(feature, 0.2) if relu else feature) * tf.sigmoid(gate)


def enlarged(x, name, width):
    shape = (1, 2 * x.shape[1], 2 * x.shape[2], width)
    x = tf.nn.conv2d_transpose(x, variable(f"{name}/w", 5, 5, width, x.shape[3]), shape, 2)
    x = tf.nn.leaky_relu(x + variable(f"{name}/biases1", width), 0.2)
    variable(f"{name}/biases2", width)
    return x * tf.sigmoid(x)


layers = np.load("layers.npy")[None].astype(np.float32)
photo, mask, sketch, color, _, noise = np.split(layers, [3, 4, 5, 8, 9], axis=3)
hole = mask > 0
planes = [(photo[..., ::-1] / 127.5 - 1) * ~hole, (sketch > 0) & hole]
planes += [(color[..., ::-1] / 127.5 - 1) * hole, hole, (noise < 0.16 * 256) & hole]
x, skips = tf.constant(np.concatenate(planes, axis=3), tf.float32), []
for n, (width, size) in enumerate([(3, 7), (6, 5), (12, 5), *[(24, 3)] * 4], 1):
    skips.append(x)
    x = gated(x, f"gconv{n}_ds", width, size, 2, lrn=n > 1)
for n in range(1, 5):
    x = gated(x, f"co_conv{n}_dlt", 24, rate=2**n)
for n, width in enumerate((24, 24, 24, 12, 6, 3, 3), 1):
    x = tf.concat([skips.pop(), enlarged(x, f"deconv{n}", width)], axis=3)
    x = gated(x, f"gconv{n + 7}", width, lrn=n < 7, relu=n < 7)
np.save("picture.npy", np.tanh(x)[0, ..., ::-1])
tf.compat.v1.train.Saver(variables).save(None, "./SC-FEGAN.ckpt")
