"""A stand-in for a GPU. It computes on the processor, but refuses a tensor that was left behind.

It says nothing of cuDNN, of mixed precision or of speed.
"""

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

DEVICE = torch.device("meta")
aten = torch.ops.aten


class Away(torch.Tensor):
    @staticmethod
    def __new__(cls, content):
        place = content.shape, content.stride(), content.storage_offset()
        away = torch.Tensor._make_wrapper_subclass(cls, *place, dtype=content.dtype, device=DEVICE)
        away.content = content
        return away

    @classmethod
    def __torch_dispatch__(cls, *_):
        raise AssertionError("used after training")

    def numpy(self, *, force):
        return self.content.numpy(force=force)

    def tolist(self):
        return self.content.tolist()


class Operations(TorchDispatchMode):
    count = 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        tensors = [each for each in tree_leaves((args, kwargs)) if torch.is_tensor(each)]
        away = {id(each.content): each for each in tensors if isinstance(each, Away)}
        if away and operation is not aten.copy_.default:
            left = [each for each in tensors if each.ndim and not isinstance(each, Away)]
            assert not left, f"{operation} was given a tensor on the processor"
        device = kwargs.get("device")
        kwargs |= {"device": torch.device("cpu")} if device else {}
        args, kwargs = tree_map_only(Away, lambda each: each.content, (args, kwargs))
        result = operation(*args, **kwargs)
        if device != DEVICE and (device or not away):
            return result
        self.count += 1
        return tree_map_only(torch.Tensor, lambda each: away.get(id(each), Away(each)), result)


class Literals(TorchFunctionMode):
    """These two fill a tensor without an operation."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if function in (torch.tensor, torch.as_tensor) and kwargs.get("device") == DEVICE:
            return function(*args, **kwargs | {"device": "cpu"}).to(DEVICE)
        return function(*args, **kwargs)
