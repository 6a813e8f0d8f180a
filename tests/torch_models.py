"""Models in the styles that courses and tutorials use, each with its data, its loss and the layers it should become."""

import math

import torch
from torch import nn
from torch.nn import functional as F


class Model(nn.Module):
    """Its keywords are its parts, and `run(self, …)` is its forward."""

    def __init__(self, run, **parts):
        super().__init__()
        self.run = run
        for name, part in parts.items():
            setattr(self, name, part)

    def forward(self, x, *more):
        return self.run(self, x, *more)


class LeNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(1, 6, 5), nn.Conv2d(6, 16, 5)
        self.fc1, self.fc2, self.fc3 = nn.Linear(400, 120), nn.Linear(120, 84), nn.Linear(84, 10)

    def forward(self, x):
        x = F.max_pool2d(F.relu(self.conv1(x)), (2, 2))
        x = F.max_pool2d(F.relu(self.conv2(x)), 2)
        x = F.relu(self.fc1(x.view(-1, 400)))
        return F.log_softmax(self.fc3(F.relu(self.fc2(x))), dim=1)


class BasicBlock(nn.Module):
    def __init__(self, before, after):
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(before, after, 3, 2, 1, bias=False), nn.BatchNorm2d(after)
        self.conv2, self.bn2 = nn.Conv2d(after, after, 3, 1, 1, bias=False), nn.BatchNorm2d(after, momentum=0.3)
        self.relu = nn.ReLU(inplace=True)
        self.downsample = nn.Sequential(nn.Conv2d(before, after, 1, 2, bias=False), nn.BatchNorm2d(after))

    def forward(self, x):
        out = self.bn2(self.conv2(self.relu(self.bn1(self.conv1(x)))))
        out += self.downsample(x)
        return self.relu(out)


def resnet():
    stem = [nn.Conv2d(1, 2, 3, padding=1, bias=False), nn.BatchNorm2d(2)]
    return nn.Sequential(*stem, BasicBlock(2, 3), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(3, 4))


class CausalSelfAttention(nn.Module):
    def __init__(self, width, length, flash):
        super().__init__()
        self.c_attn, self.c_proj, self.flash = nn.Linear(width, 3 * width), nn.Linear(width, width), flash
        self.register_buffer("bias", torch.tril(torch.ones(length, length)).view(1, 1, length, length))

    def forward(self, x):
        b, t, c = x.size()
        q, k, v = (part.view(b, t, 2, c // 2).transpose(1, 2) for part in self.c_attn(x).split(c, dim=2))
        if self.flash:
            y = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        else:
            att = (q @ k.transpose(-2, -1)) * (1.0 / math.sqrt(k.size(-1)))
            y = F.softmax(att.masked_fill(self.bias[:, :, :t, :t] == 0, float("-inf")), dim=-1) @ v
        return self.c_proj(y.transpose(1, 2).contiguous().view(b, t, c))


class Block(nn.Module):
    def __init__(self, width, length, flash):
        super().__init__()
        self.ln_1, self.ln_2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.attn = CausalSelfAttention(width, length, flash)
        self.mlp = nn.Sequential(nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width))

    def forward(self, x):
        x = x + self.attn(self.ln_1(x))
        return x + self.mlp(self.ln_2(x))


class GPT(nn.Module):
    def __init__(self, tied, width=4, length=8, words=7):
        super().__init__()
        self.wte, self.wpe = nn.Embedding(words, width), nn.Embedding(length, width)
        self.h = nn.ModuleList([Block(width, length, flash) for flash in (False, True)])
        self.ln_f, self.lm_head = nn.LayerNorm(width), nn.Linear(width, words, bias=False)
        if tied:
            self.wte.weight = self.lm_head.weight

    def forward(self, idx, targets=None):
        x = self.wte(idx) + self.wpe(torch.arange(idx.size(1), device=idx.device))
        for block in self.h:
            x = block(x)
        logits = self.lm_head(self.ln_f(x))
        return logits, F.cross_entropy(logits.view(-1, logits.size(-1)), targets.view(-1), ignore_index=-1)


def cell_in_a_loop(self, x):
    h, c = torch.zeros(x.size(0), 4), torch.zeros(x.size(0), 4, dtype=torch.float32)
    outputs = torch.zeros(x.size(0), x.size(1), 4)
    for t in range(x.size(1)):
        h, c = self.cell(x[:, t], (h, c))
        outputs[:, t] = h
    return self.out(outputs).squeeze(-1)


def by_hand(self, x):
    hidden = self.h0.expand(x.size(1), -1)
    for step in x:
        hidden = torch.tanh(self.i2h(torch.cat((step, hidden), 1)))
    return self.out(self.gru(x[0], hidden))


def in_place(self, x):
    h = self.a(x.float())
    left = h[:, :2]
    h += x[:, :1]
    h[:, 3] -= 1
    return self.a(torch.cat([left, h[:, 3:].detach()], dim=1)) * self.scale


def both_ends(self, x):
    h = self.rnn(self.emb(x))[1][0]
    return self.out(torch.cat([h[-2], h[-1]], dim=1))


def pool_by_attention(self, x):
    out = self.rnn(x)[0]
    weights = torch.einsum("bth,h->bt", out, self.query).softmax(1)
    return self.out(torch.bmm(weights.unsqueeze(1), out).squeeze(1) + out.max(1).values + out.std(1))


def autoencoder(self, x):
    code = self.encode(x)
    return self.decode(code), code


def scaled_without_gradient(self, x):
    with torch.no_grad():
        size = self.conv(x).abs().amax((1, 2, 3), keepdim=True)
    return F.interpolate(self.conv(x) / size, scale_factor=2)


def with_class_token(self, x):
    patches = self.conv(x).flatten(2).transpose(1, 2)
    return self.out(self.encoder(torch.cat([self.token.expand(len(x), -1, -1), patches], 1))[:, 0])


def cases():
    """By name: the model, inputs, targets, loss, and the types of the layers."""
    real, entropy, mse = torch.randn, nn.CrossEntropyLoss(), nn.MSELoss()

    def ids(count, *shape):
        return torch.randint(count, shape)

    def tagging(out, y):
        return F.cross_entropy(out.transpose(1, 2), y)

    def encoder(**options):
        return nn.TransformerEncoderLayer(4, 2, 6, dropout=0.0, **options)

    mask, padded = nn.Transformer.generate_square_subsequent_mask(5), ids(7, 3, 5)
    padded[0, 3:] = -1
    return {
        "LeNet": (
            LeNet(),
            real(1, 1, 32, 32),
            ids(10, 1),
            F.nll_loss,
            "conv2d max_pool " * 2 + "flatten" + " dense" * 3,
        ),
        "ResNet": (
            resnet(),
            real(3, 1, 6, 6),
            ids(4, 3),
            entropy,
            "conv2d batch_norm equations avg_pool flatten dense",
        ),
        "ResNet in eval": (
            resnet().eval(),
            real(3, 1, 6, 6),
            ids(4, 3),
            entropy,
            "conv2d batch_norm equations avg_pool flatten dense",
        ),
        "GPT": (GPT(False), ids(7, 3, 5), padded, None, "embedding equations equations equations layer_norm dense"),
        "tied GPT": (GPT(True), ids(7, 3, 5), ids(7, 3, 5), None, "equations"),
        "last step": (
            Model(
                lambda m, x: m.fc(m.rnn(x, torch.zeros(2, x.size(0), 4))[0][:, -1, :]),
                rnn=nn.GRU(2, 4, 2, batch_first=True),
                fc=nn.Linear(4, 3),
            ),
            real(3, 5, 2),
            ids(3, 3),
            entropy,
            "gru gru dense",
        ),
        "given first state": (
            Model(lambda m, x, h: m.fc(m.rnn(x, h)[1][0][-1]), rnn=nn.LSTM(2, 4), fc=nn.Linear(4, 1)),
            (real(5, 3, 2), (real(1, 3, 4), real(1, 3, 4))),
            torch.rand(3, 1),
            nn.BCEWithLogitsLoss(),
            "lstm dense",
        ),
        "last cell state": (
            Model(lambda m, x: m.fc(m.rnn(x)[1][1][0]), rnn=nn.LSTM(2, 4), fc=nn.Linear(4, 2)),
            real(3, 2, 2),
            real(2, 2),
            nn.L1Loss(),
            "equations dense",
        ),
        "bidirectional": (
            Model(both_ends, emb=nn.Embedding(7, 2), rnn=nn.LSTM(2, 3, 2, bidirectional=True), out=nn.Linear(6, 2)),
            ids(7, 5, 4),
            ids(2, 4),
            entropy,
            "embedding lstm lstm equations dense",
        ),
        "tagger of one sentence": (
            Model(
                lambda m, x: m.out(m.rnn(m.emb(x).view(len(x), 1, -1))[0].view(len(x), -1)).log_softmax(1),
                emb=nn.Embedding(7, 2),
                rnn=nn.LSTM(2, 3),
                out=nn.Linear(3, 4),
            ),
            ids(7, 5),
            ids(4, 5),
            nn.NLLLoss(),
            "embedding lstm dense",
        ),
        "cell in a loop": (
            Model(cell_in_a_loop, cell=nn.LSTMCell(2, 4), out=nn.Linear(4, 1)),
            real(2, 3, 2),
            real(2, 3),
            mse,
            "equations dense",
        ),
        "cell by hand": (
            Model(by_hand, h0=nn.Parameter(real(1, 4)), i2h=nn.Linear(6, 4), gru=nn.GRUCell(2, 4), out=nn.Linear(4, 2)),
            real(3, 5, 2),
            real(5, 2),
            nn.SmoothL1Loss(beta=0.5),
            "equations dense",
        ),
        "in place and reused": (
            Model(in_place, a=nn.Linear(3, 4), scale=nn.Parameter(torch.tensor(0.5))),
            real(5, 3),
            real(5, 4),
            nn.HuberLoss(reduction="sum"),
            "equations",
        ),
        "attention pooling": (
            Model(
                pool_by_attention, rnn=nn.RNN(2, 4, batch_first=True), query=nn.Parameter(real(4)), out=nn.Linear(4, 3)
            ),
            real(2, 5, 2),
            ids(3, 2),
            nn.CrossEntropyLoss(label_smoothing=0.1),
            "rnn equations dense",
        ),
        "self-attention": (
            Model(
                lambda m, x: m.att(x, x, x, attn_mask=mask)[0].mean(1),
                att=nn.MultiheadAttention(4, 2, batch_first=True),
            ),
            real(3, 5, 4),
            real(3, 4),
            mse,
            "attention equations",
        ),
        "cross-attention": (
            Model(
                lambda m, x: m.att(x[:2], x, x, key_padding_mask=x[..., 0].T > 1)[0], att=nn.MultiheadAttention(4, 2)
            ),
            real(5, 3, 4),
            real(2, 3, 4),
            mse,
            "equations dense",
        ),
        "encoder": (
            Model(
                lambda m, x: m.out(m.body(m.emb(x), mask)),
                emb=nn.Embedding(7, 4),
                out=nn.Linear(4, 7),
                body=nn.TransformerEncoder(encoder(batch_first=True), 2),
            ),
            ids(7, 3, 5),
            ids(7, 3, 5),
            tagging,
            "embedding transformer transformer dense",
        ),
        "time-first encoder": (
            encoder(norm_first=True, activation="gelu"),
            real(5, 3, 4),
            real(5, 3, 4),
            mse,
            "transformer",
        ),
        "text convolution": (
            Model(
                lambda m, x: m.out(F.adaptive_max_pool1d(m.conv(m.emb(x).permute(0, 2, 1)), 1).squeeze(2)),
                emb=nn.Embedding(4, 2, padding_idx=0),
                conv=nn.Conv1d(2, 3, 2, dilation=2),
                out=nn.Linear(3, 2),
            ),
            ids(4, 3, 6),
            ids(2, 3),
            entropy,
            "equations conv1d max_pool flatten dense",
        ),
        "polynomial": (
            Model(lambda m, x: m.a * x + x**2, a=nn.Parameter(real(()))),
            real(6),
            real(6),
            mse,
            "equations",
        ),
        "segmentation": (
            Model(scaled_without_gradient, conv=nn.utils.parametrizations.weight_norm(nn.Conv2d(1, 3, 2))),
            real(2, 1, 3, 3),
            ids(3, 2, 4, 4),
            entropy,
            "equations equations",
        ),
        "vision transformer": (
            Model(
                with_class_token,
                conv=nn.Conv2d(1, 4, 2, 2),
                token=nn.Parameter(real(1, 1, 4)),
                encoder=encoder(batch_first=True),
                out=nn.Linear(4, 3),
            ),
            real(2, 1, 4, 4),
            ids(3, 2),
            entropy,
            "conv2d equations transformer equations dense",
        ),
        "loss by hand": (
            nn.Linear(2, 3),
            real(4, 2),
            ids(3, 4),
            lambda z, y: -z.softmax(1)[torch.arange(4), y].log().mean(),
            "dense",
        ),
        "class weights": (
            nn.Linear(2, 3),
            real(5, 2),
            ids(3, 5),
            nn.CrossEntropyLoss(torch.rand(3)),
            "dense equations",
        ),
        "two outputs": (
            Model(
                autoencoder,
                encode=nn.Conv2d(1, 2, 3, 2, 1, padding_mode="reflect"),
                decode=nn.Sequential(nn.GroupNorm(1, 2), nn.PReLU(2), nn.ConvTranspose2d(2, 1, 3, 2, 1, 1)),
            ),
            real(3, 1, 4, 4),
            real(3, 1, 4, 4),
            lambda out, y: F.mse_loss(out[0], y) + 0.1 * out[1].abs().mean(),
            "equations conv2d equations",
        ),
        "samples that see each other": (
            Model(lambda m, x: m.fc(x - x.mean(0)), fc=nn.Linear(2, 3)),
            real(4, 2),
            real(4, 3),
            mse,
            "equations dense",
        ),
    }
