// Three projections of a language model, in the torch dialect. `ukembed match` takes this file.
!weights = !torch.vtensor<[4096,4096],f16>
!none = !torch.none

func.func @decode(%x: !torch.vtensor<[?,4096],f16>, %w: !weights) -> !torch.vtensor<[?,4096],f16> {
  %no_bias = torch.constant.none
  %y = torch.aten.linear %x, %w, %no_bias : !torch.vtensor<[?,4096],f16>, !weights, !none -> !torch.vtensor<[?,4096],f16>
  return %y : !torch.vtensor<[?,4096],f16>
}

func.func @head(%x: !torch.vtensor<[512,4096],f16>, %w: !torch.vtensor<[32001,4096],f16>) -> !torch.vtensor<[512,32001],f16> {
  %no_bias = torch.constant.none
  %y = torch.aten.linear %x, %w, %no_bias : !torch.vtensor<[512,4096],f16>, !torch.vtensor<[32001,4096],f16>, !none -> !torch.vtensor<[512,32001],f16>
  return %y : !torch.vtensor<[512,32001],f16>
}

func.func @prefill(%x: !torch.vtensor<[4096,4096],f16>, %w: !weights) -> !torch.vtensor<[4096,4096],f16> {
  %no_bias = torch.constant.none
  %y = torch.aten.linear %x, %w, %no_bias : !torch.vtensor<[4096,4096],f16>, !weights, !none -> !torch.vtensor<[4096,4096],f16>
  return %y : !torch.vtensor<[4096,4096],f16>
}
