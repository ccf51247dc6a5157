"""Real-ESRGAN general x4 v3 on ncnn, as the upscaler's peer. It needs: pip install ncnn"""

import ncnn
import numpy as np

from facewright import models


def esrgan(folder):
    """A function from uint8 RGB to the same four times larger. `folder` has the .param and .bin."""
    network, param = ncnn.Net(), next(folder.glob("*.param"))
    network.opt.num_threads, network.opt.use_vulkan_compute = models.cores(), False
    network.load_param(str(param))
    network.load_model(str(param.with_suffix(".bin")))

    def enlarge(rgb):
        planes = np.ascontiguousarray(rgb.transpose(2, 0, 1), np.float32) / 255
        with network.create_extractor() as run:
            run.input("data", ncnn.Mat(planes))
            result = np.array(run.extract("output")[1])
        return np.clip(255 * result + 0.5, 0, 255).astype(np.uint8).transpose(1, 2, 0).copy()

    return enlarge
