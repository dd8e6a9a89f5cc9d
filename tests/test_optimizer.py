"""The optimiser, against PyTorch's AdamW and against what whitening should do."""

import copy

import torch

from ownword.training.optimizer import Optimizer


def least_squares():
    """The inputs are as correlated as hidden units are: their variances span 1 to 10,000."""
    torch.manual_seed(0)
    mixing = torch.linalg.qr(torch.randn(7, 7))[0] * torch.logspace(0, -2, 7)
    x = torch.randn(500, 7) @ mixing.T
    y = x @ (torch.randn(7, 9))
    return lambda weight: (x @ weight.T - y).square().mean()


def descend(weight, loss_of, step, steps):
    for number in steps:
        weight.grad = None
        loss_of(weight).backward()
        step(number)
    return loss_of(weight).item()


def test_tables_and_biases_follow_adamw():
    torch.manual_seed(0)
    ours = [torch.randn(3, 5, requires_grad=True), torch.randn(7, requires_grad=True)]
    table, bias = theirs = copy.deepcopy(ours)
    optimizer = Optimizer([], ours, weight_decay=0.1)
    groups = [{"params": [table], "weight_decay": 0.2}, {"params": [bias], "weight_decay": 0}]
    reference = torch.optim.AdamW(groups, lr=0.01, betas=(0.9, 0.99))
    for number in range(20):
        for one, other in zip(ours, theirs, strict=True):
            one.grad = other.grad = torch.randn_like(one)
        optimizer.step(number, 0.02, 0.01)  # a table shrinks as fast as a matrix does
        reference.step()
    torch.testing.assert_close(ours, theirs)


def test_the_first_update_is_the_orthogonal_factor_of_the_gradient():
    torch.manual_seed(0)
    weight = torch.zeros(5, 5, requires_grad=True)
    left, right = (torch.linalg.qr(torch.randn(5, 5))[0] for _ in range(2))
    weight.grad = left * torch.tensor([9.0, 5, 3, 2, 1]) @ right
    Optimizer([weight], [], weight_decay=0).step(0, 1.0, 1.0)
    torch.testing.assert_close(weight / weight.norm(), -left @ right / 5**0.5, atol=1e-3, rtol=0)


def test_whitening_beats_adam_on_correlated_inputs():
    loss_of = least_squares()

    def best_loss(make_step):
        weights = {rate: torch.zeros(9, 7, requires_grad=True) for rate in (0.03, 0.1, 0.3, 1)}
        return min(
            descend(w, loss_of, make_step(w, rate), range(60)) for rate, w in weights.items()
        )

    def ours(weight, rate):
        optimizer = Optimizer([weight], [], weight_decay=0)
        return lambda number: optimizer.step(number, rate * (1 - number / 60), 1.0)

    def adam(weight, rate):
        optimizer = Optimizer([], [weight], weight_decay=0)
        return lambda number: optimizer.step(number, 1.0, rate * (1 - number / 60))

    assert best_loss(ours) < best_loss(adam) / 2


def test_its_state_dict_is_all_that_it_needs_to_go_on():
    loss_of, weight = least_squares(), torch.zeros(9, 7, requires_grad=True)
    first = Optimizer([weight], [], weight_decay=0.1)
    descend(weight, loss_of, lambda number: first.step(number, 0.1, 0.1), range(13))
    twin = weight.detach().clone().requires_grad_()
    second = Optimizer([twin], [], weight_decay=0.1)
    second.load_state_dict(first.state_dict())
    descend(weight, loss_of, lambda number: first.step(number, 0.1, 0.1), range(13, 25))
    descend(twin, loss_of, lambda number: second.step(number, 0.1, 0.1), range(13, 25))
    assert torch.equal(weight, twin)
