"""fastai's everyday calls work on every Learner that the package returns, and models go both ways."""

import matplotlib.pyplot as plt
import numpy as np
import onnxruntime
import pytest
import torch
from fastai.interpret import ClassificationInterpretation
from fastai.learner import Learner, load_learner
from fastai.metrics import accuracy
from fastai.vision.augment import aug_transforms
from PIL import Image
from torch.testing import assert_close

from mnist_course import evaluate, load_mnist, load_model, read, save_model
from mnist_course.conv_training import conv_learner
from mnist_course.convnet import as_batch
from mnist_course.data import hold_out
from mnist_course.loaders.batches import digit_dls
from mnist_course.network import flat_learner, simple_net
from mnist_course.resnet import stock_resnet_learner
from mnist_course.trimmed import resnet_learner

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore:.*insecure pickle", "ignore:.*non-interactive"),
]
TEST = load_mnist("test")
SEVEN, THREE = TEST.images[[0, 30]]
PARTS = hold_out(load_mnist("train").take(slice(6000)))
LEARNERS = {  # each with a learning rate, and the batches that make a short epoch
    "flat": (lambda: flat_learner(simple_net()), 1.0, 49),
    "conv": (lambda: conv_learner(*PARTS), 0.02, 26),
    "trimmed": (resnet_learner, 0.01, 20),
    "stock": (stock_resnet_learner, 0.001, 24),
}


@pytest.fixture(scope="module", params=LEARNERS)
def learn(request, tmp_path_factory):
    make, lr, batches = LEARNERS[request.param]
    torch.manual_seed(0)
    learn = make()
    learn.path = tmp_path_factory.mktemp(request.param)
    if request.param == "stock":  # which would take minutes over all its files
        learn.dls.train, learn.dls.valid = (
            dl.new(learn.dls.test_dl(dl.items[:: len(dl.items) // count], with_labels=True).dataset)
            for dl, count in ((learn.dls.train, 64 * batches), (learn.dls.valid, 200))
        )
    else:
        learn.dls.train.n = batches * learn.dls.train.bs
    learn.fine_tune(2, lr)
    return learn


def pictures():
    """The title and pixels of each picture in the current figure, which is then closed."""
    drawn = [(ax.get_title(), np.asarray(ax.images[0].get_array())) for ax in plt.gcf().axes if ax.images]
    plt.close("all")
    assert all(
        pixels.shape[:2] == (28, 28) and 0.02 < (pixels > pixels.max() / 2).mean() < 0.4
        for _, pixels in drawn
    )
    return [title for title, _pixels in drawn]


def test_fine_tune_and_summary(learn):
    assert learn.recorder.values[-1][-1] > 0.9
    assert f"Total params: {sum(p.numel() for p in learn.model.parameters()):,}" in learn.summary()


def test_one_batch_and_show_batch(learn):
    x, y = batch = learn.dls.one_batch()
    assert len(x) == len(y) == learn.dls.bs
    learn.dls.show_batch(batch, max_n=6)
    assert pictures() == [learn.dls.vocab[int(label)] for label in y[:6]]


def test_show_results(learn):
    learn.show_results(max_n=9)
    titles = [title.split("\n") for title in pictures()]
    assert len(titles) == 9 and sum(true == predicted for true, predicted in titles) >= 6


def test_predict_and_test_dl(learn, tmp_path):
    Image.fromarray(THREE).save(tmp_path / "three.png")
    name, label, probs = learn.predict(SEVEN)
    assert name == learn.dls.vocab[label] == "7" and probs[label] > 0.5 and probs.sum() == pytest.approx(1)
    assert learn.predict(tmp_path / "three.png")[0] == "3"
    probs, labels = learn.get_preds(dl=learn.dls.test_dl([SEVEN, THREE]))
    assert labels is None and [learn.dls.vocab[row.argmax()] for row in probs] == ["7", "3"]


def test_predict_takes_either_scale_and_tensors(learn):
    forms = SEVEN, SEVEN / 255, torch.tensor(SEVEN), torch.tensor(SEVEN) / 255, torch.tensor(SEVEN).float()
    first, *others = (learn.predict(form)[2].tolist() for form in forms)
    assert others == [first] * 4


def test_interpretation(learn):
    interpretation = ClassificationInterpretation.from_learner(learn)
    counts = interpretation.confusion_matrix()
    assert counts.sum() == len(learn.dls.valid_ds)
    assert counts.trace() / counts.sum() == pytest.approx(learn.validate()[1])
    assert interpretation.losses.mean().item() == pytest.approx(learn.validate()[0], rel=1e-4)
    interpretation.plot_top_losses(4)
    losses = [float(title.split("/")[2]) for title in pictures()]
    assert losses == pytest.approx(interpretation.top_losses(4)[0].tolist(), abs=0.006)
    interpretation.plot_confusion_matrix()
    assert [label.get_text() for label in plt.gca().get_xticklabels()] == list(learn.dls.vocab)
    plt.close("all")


def test_export_and_load_learner(learn):
    learn.export()
    loaded = load_learner(learn.path / "export.pkl")
    assert not len(loaded.dls.train_ds)
    assert (learn.path / "export.pkl").stat().st_size < 1e6 + 5 * sum(
        p.numel() for p in learn.model.parameters()
    )
    assert loaded.predict(THREE)[0] == "3"
    assert_close(loaded.predict(SEVEN)[2], learn.predict(SEVEN)[2])


@pytest.mark.parametrize("name", LEARNERS)
def test_lr_find_survives_divergence_and_leaves_the_weights(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    learn = LEARNERS[name][0]()
    before = learn.predict(SEVEN)[2]
    assert 0 < learn.lr_find(num_it=40).valley < 10
    learn.lr_find(1e30, 1e38, num_it=5, suggest_funcs=None, show_plot=False)
    assert_close(learn.predict(SEVEN)[2], before)
    plt.close("all")


def test_fastais_transforms_apply():
    dls = digit_dls(*PARTS)
    plain = digit_dls(*PARTS).one_batch()
    dls.add_tfms(aug_transforms(do_flip=False), "after_batch", "train")
    x, y = dls.one_batch()
    assert y.equal(plain[1]) and x.shape == plain[0].shape and (x - plain[0]).abs().max() > 0.5


def test_a_photo_is_pointed_to_read():
    with pytest.raises(ValueError, match="mnist_course.read"):
        flat_learner(simple_net()).predict(Image.new("L", (300, 200)))


def test_any_two_digits():
    learn = flat_learner(simple_net(), digits=(4, 9))
    learn.fit(3, 1.0)
    assert [learn.predict(image)[0] for image in TEST.images[[4, 12]]] == ["4", "9"]


def test_lesson_12s_learner_and_network_are_saved_and_read(tmp_path):
    learn = conv_learner(*PARTS, classes=list("abcdefghij"))
    learn.fit_one_cycle(2, 0.02)
    for model, name in (learn, "h"), (learn.model, "7"):
        save_model(model, tmp_path / "model")
        assert read(SEVEN, model).text == read(SEVEN, tmp_path / "model").text == name
        assert_close(
            load_model(tmp_path / "model").probabilities(SEVEN[None])[0],
            learn.predict(SEVEN)[2].as_subclass(torch.Tensor),
        )
    assert evaluate(learn.model, PARTS) == evaluate(learn, PARTS[1])
    assert evaluate(learn, PARTS).accuracy == pytest.approx(learn.validate()[1], abs=0.002)
    with pytest.raises(ValueError, match="conv_net"):
        save_model(flat_learner(simple_net()), tmp_path / "model")


def test_a_loaded_model_is_trained_further(tmp_path):
    swapped = [part._replace(labels=9 - part.labels) for part in PARTS]
    learn = Learner(digit_dls(*swapped), load_model(), metrics=accuracy)
    learn.fit_one_cycle(2, 0.01)
    save_model(learn, tmp_path / "model")
    assert learn.validate()[1] > 0.9 and read(SEVEN, tmp_path / "model").text == "2"


@pytest.mark.parametrize("shifted", [False, True])
def test_onnx_agrees(shifted, tmp_path):
    model, batch = load_model(device="cpu"), as_batch(TEST.images[:50])
    model.shifted = shifted
    torch.onnx.export(
        model,
        (batch[:2],),
        tmp_path / "model.onnx",
        input_names=["images"],
        dynamic_shapes=[{0: "n"}],
        dynamo=True,
    )
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    for scale in 1, 255:
        (scores,) = session.run(None, {"images": scale * batch.numpy()})
        assert_close(torch.tensor(scores), model.scores(TEST.images[:50]), atol=1e-3, rtol=1e-3)
