package cl_test

import (
	"image"
	"image/color"
	"slices"
	"testing"

	"oclproxy.example/oclproxy/cl"
)

func TestBufferTransfers(t *testing.T) {
	gpu, q := open(t)
	a, b := ints(gpu, 1, 2, 3, 4), must(cl.NewBuffer[int32](gpu, 0, 4))
	check(b.Fill(q, 9, 0, 4))
	check(a.Write(t.Context(), q, 1, []int32{20}))
	check(a.StartWrite(q, 2, []int32{30}))
	check(a.CopyTo(q, b, 1, 2, 2))
	check(a.Write(background, q, 4, nil))
	got := make([]int32, 4)
	check(b.StartRead(q, 0, got))
	check(q.Finish(t.Context()))
	expect(t, got, []int32{9, 9, 20, 30})
}

func TestBuffersRefuseBadRangesAndTypes(t *testing.T) {
	gpu, q := open(t)
	b := ints(gpu, 1, 2)
	for _, err := range []error{
		b.Read(background, q, 1, make([]int32, 2)), b.Write(background, q, -1, []int32{1}), b.Fill(q, 0, 0, 3),
		b.CopyTo(q, nil, 0, 0, 1), b.Fill(nil, 0, 0, 1), errorOf(b.Slice(1, 2)),
		errorOf(b.Map(background, q, cl.MapRead, 0, 3)), errorOf(b.Map(background, q, cl.MapRead, 0, -1)),
		errorOf(cl.NewBuffer[int32](gpu, 0, 0)), errorOf(cl.NewBuffer[int](gpu, 0, 1)),
		errorOf(cl.NewBuffer[struct{ P *int32 }](gpu, 0, 1)), errorOf(cl.NewBuffer[int32](nil, 0, 1)),
	} {
		expectError(t, err, cl.ErrInvalidValue)
	}
}

func TestSubBuffer(t *testing.T) {
	gpu, q := open(t)
	offset := firstDevice().MemBaseAddrAlign / 32
	whole := ints(gpu, make([]int32, offset+2)...)
	part := must(whole.Slice(offset, 2))
	check(part.Write(background, q, 0, []int32{5, 6}))
	expect(t, contents(q, whole)[offset:], []int32{5, 6})
	check(whole.Close())
	expectError(t, part.Fill(q, 0, 0, 1), cl.ErrClosed)
}

func TestMappingOfABufferOverASlice(t *testing.T) {
	gpu, q := open(t)
	b := must(cl.NewBufferOver(gpu, cl.ReadWrite, []int32{1, 2, 3}))
	m := must(b.Map(t.Context(), q, cl.MapRead|cl.MapWrite, 0, 3))
	m.Data()[1] *= 10
	check(m.Close())
	expect(t, m.Data(), nil)
	expect(t, contents(q, b), []int32{1, 20, 3})

	m = must(b.Map(background, q, cl.MapRead, 0, 3))
	check(q.Close())
	expect(t, m.Data(), nil)
}

func TestSVM(t *testing.T) {
	gpu, q := open(t)
	s, err := cl.NewSVM[int32](gpu, cl.ReadWrite, 2)
	if firstDevice().SVMCapabilities == 0 {
		expectError(t, err, cl.ErrInvalidOperation)
		return
	}
	check(err)
	check(s.Map(t.Context(), q, cl.MapWrite))
	copy(s.Data(), []int32{1, 2})
	check(s.Unmap(q))
	check(addKernel(gpu).Launch(q, cl.Items(2), s.Arg(), cl.Value[int32](5)))
	check(s.Map(background, q, cl.MapRead))
	expect(t, s.Data(), []int32{6, 7})
	check(s.Unmap(q))
	check(s.Close())
	expect(t, s.Data(), nil)
}

var rgba = cl.ImageFormat{Order: cl.OrderRGBA, Type: cl.UnsignedInt8}

func TestImageTransfers(t *testing.T) {
	gpu, q := open(t)
	expect(t, slices.Contains(must(gpu.ImageFormats(cl.ReadWrite, cl.Image2D)), rgba), true)
	desc := cl.ImageDesc{Type: cl.Image2D, Width: 2, Height: 2}
	a, b := must(gpu.NewImage(cl.ReadWrite, rgba, desc)), must(gpu.NewImage(cl.ReadWrite, rgba, desc))
	expect(t, a.PixelSize(), 4)
	check(cl.FillImage(q, b, b.Bounds(), [4]uint32{9, 9, 9, 9}))
	check(a.StartWrite(q, a.Bounds(), make([]byte, 16)))
	check(a.Write(background, q, cl.Region{}, []byte{1, 2, 3, 4}))
	check(a.CopyTo(q, b, cl.Region{}, [3]int{1, 1}))
	got, corner := make([]byte, 16), make([]byte, 4)
	check(b.StartRead(q, cl.Region{}, corner))
	check(b.Read(background, q, b.Bounds(), got))
	expect(t, got[8:], []byte{9, 9, 9, 9, 1, 2, 3, 4})
	expect(t, corner, got[:4])
	m := must(b.Map(background, q, cl.MapRead, b.Bounds()))
	expect(t, m.Data()[m.RowPitch:], got[8:])

	expectError(t, a.Read(background, q, a.Bounds(), got[1:]), cl.ErrInvalidValue)
	expectError(t, a.Read(background, q, cl.Region{Origin: [3]int{2}}, got), cl.ErrInvalidValue)
}

func TestImageOnABuffer(t *testing.T) {
	gpu, q := open(t)
	storage := must(cl.NewBufferFrom(gpu, cl.ReadWrite, []byte{1, 2, 3, 4}))
	desc := cl.ImageDesc{Type: cl.Image1DBuffer, Width: 1, Buffer: storage}
	picture, got := must(gpu.NewImage(cl.ReadWrite, rgba, desc)), make([]byte, 4)
	check(picture.Read(background, q, picture.Bounds(), got))
	expect(t, got, []byte{1, 2, 3, 4})
	check(storage.Close())
	expectError(t, picture.Read(background, q, picture.Bounds(), got), cl.ErrClosed)
	desc.Buffer = q
	expectError(t, errorOf(gpu.NewImage(cl.ReadWrite, rgba, desc)), cl.ErrInvalidValue)
}

func TestSamplingAGoImage(t *testing.T) {
	gpu, q := open(t)
	sample := must(must(gpu.Build(`kernel void sample(read_only image2d_t i, sampler_t s, global int *red) {
		*red = round(255 * read_imagef(i, s, (int2)(5, 0)).x);
	}`)).Kernel("sample"))
	sampler, red := must(gpu.NewSampler(false, cl.ClampToEdge, cl.Nearest)), ints(gpu, 0)
	gray, colored := image.NewGray(image.Rect(3, 3, 5, 4)), image.NewRGBA(image.Rect(3, 3, 5, 4))
	gray.Set(4, 3, color.Gray{Y: 40})
	colored.Set(4, 3, color.RGBA{R: 80, A: 255})
	for want, source := range map[int32]image.Image{40: gray, 80: colored} {
		check(sample.Launch(q, cl.Items(1), must(gpu.NewImageFrom(cl.ReadOnly, source)).Arg(), sampler.Arg(), red.Arg()))
		expect(t, contents(q, red), []int32{want})
	}
}
