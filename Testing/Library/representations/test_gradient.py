import numpy as np
import pytest

from SEACLib.representations import tensor_gradient

SAMPLING = (2.0, 0.5, 0.8)


def random_channels(*shape):
    return np.random.default_rng(0).normal(size=shape).astype(np.float32)


@pytest.mark.parametrize("slices", [1, 6])
def test_of_one_channel_it_is_the_gradients_magnitude(slices):
    image = random_channels(1, slices, 7, 8)
    slopes = np.gradient(image.squeeze(), *SAMPLING[slices == 1 :])
    np.testing.assert_allclose(tensor_gradient(image, SAMPLING).squeeze(), np.linalg.norm(slopes, axis=0), rtol=2e-3)


def test_it_is_the_root_of_the_gap_between_the_structure_tensors_largest_eigenvalues():
    channels = random_channels(3, 6, 7, 8)
    slopes = np.array(np.gradient(channels.astype(float), *SAMPLING, axis=(1, 2, 3)))
    values = np.linalg.eigvalsh(np.einsum("ackji,bckji->kjiab", slopes, slopes))
    np.testing.assert_allclose(tensor_gradient(channels, SAMPLING), np.sqrt(values[..., 2] - values[..., 1]), atol=5e-3)


def test_of_identical_slices_it_equals_the_papers_formula_for_one():
    one = random_channels(3, 1, 7, 8)
    stack = tensor_gradient(np.repeat(one, 4, axis=1), SAMPLING)
    np.testing.assert_allclose(stack[2], tensor_gradient(one, SAMPLING)[0], atol=5e-3)


def test_of_a_flat_image_it_is_zero():
    assert not tensor_gradient(np.ones((3, 4, 4, 4), np.float32), SAMPLING).any()
