package cl

import (
	"context"
	"image"
	"image/draw"
	"runtime"

	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
)

// ChannelOrder is a cl_channel_order.
type ChannelOrder uint32

// The channel orders of OpenCL 1.2.
const (
	OrderR ChannelOrder = 0x10B0 + iota
	OrderA
	OrderRG
	OrderRA
	OrderRGB
	OrderRGBA
	OrderBGRA
	OrderARGB
	OrderIntensity
	OrderLuminance
	OrderRx
	OrderRGx
	OrderRGBx
	OrderDepth
)

// ChannelType is a cl_channel_type.
type ChannelType uint32

// The channel types of OpenCL 1.2.
const (
	SNormInt8 ChannelType = 0x10D0 + iota
	SNormInt16
	UNormInt8
	UNormInt16
	UNormShort565
	UNormShort555
	UNormInt101010
	SignedInt8
	SignedInt16
	SignedInt32
	UnsignedInt8
	UnsignedInt16
	UnsignedInt32
	HalfFloat
	Float
)

// ImageFormat is the layout of a pixel.
type ImageFormat struct {
	Order ChannelOrder
	Type  ChannelType
}

// ImageType is the shape of an image.
type ImageType uint32

// The shapes.
const (
	Image2D ImageType = 0x10F1 + iota
	Image3D
	Image2DArray
	Image1D
	Image1DArray
	Image1DBuffer
)

// ImageDesc describes a new image. Leave out the sizes that its type lacks.
type ImageDesc struct {
	Type                            ImageType
	Width, Height, Depth, ArraySize int
	// Buffer is the storage of an Image1DBuffer, or nil.
	Buffer Resource
}

// Region is a box of pixels. An array's index comes after its last dimension. A size of zero counts as one.
type Region struct{ Origin, Size [3]int }

// Image is an image in a device's memory. In the host's, its rows and slices lie end to end.
type Image struct {
	resource
	bounds    Region
	pixelSize int
}

// ImageFormats lists the formats that the context's devices support.
func (c *Context) ImageFormats(flags MemFlags, shape ImageType) ([]ImageFormat, error) {
	call := begin(opencl.GetSupportedImageFormats)
	defer call.end()
	context, count := call.use(c.base()), call.room(1)
	if count[0] = 0; call.do(context, uintptr(flags), uintptr(shape), 0, 0, foreign.Address(count)) != nil || count[0] == 0 {
		return nil, call.err
	}
	formats := make([]ImageFormat, count[0])
	return formats, call.do(context, uintptr(flags), uintptr(shape), count[0], pin(&call.pinner, formats), 0)
}

// NewImage makes an image whose pixels are not set.
func (c *Context) NewImage(flags MemFlags, format ImageFormat, desc ImageDesc) (*Image, error) {
	return c.newImage(flags, format, desc, nil)
}

// NewImageFrom makes a 2D image from one of Go's: R for an [*image.Gray] and otherwise RGBA, both UNormInt8.
func (c *Context) NewImageFrom(flags MemFlags, source image.Image) (*Image, error) {
	size := source.Bounds().Size()
	desc, bounds := ImageDesc{Type: Image2D, Width: size.X, Height: size.Y}, image.Rectangle{Max: size}
	if _, isGray := source.(*image.Gray); isGray {
		packed := image.NewGray(bounds)
		draw.Draw(packed, bounds, source, source.Bounds().Min, draw.Src)
		return c.newImage(flags|copyHostPointer, ImageFormat{OrderR, UNormInt8}, desc, packed.Pix)
	}
	packed := image.NewRGBA(bounds)
	draw.Draw(packed, bounds, source, source.Bounds().Min, draw.Src)
	return c.newImage(flags|copyHostPointer, ImageFormat{OrderRGBA, UNormInt8}, desc, packed.Pix)
}

func (c *Context) newImage(flags MemFlags, format ImageFormat, desc ImageDesc, pixels []byte) (*Image, error) {
	call := begin(opencl.CreateImage)
	defer call.end()
	context, spec := call.use(c.base()), registry.Spec{Kind: registry.Image}
	var storage uintptr
	var owners []*resource
	if desc.Buffer != nil {
		if spec.Parent = call.hold(desc.Buffer.base()); spec.Parent != nil {
			storage, owners = uintptr(spec.Parent.Vendor()), []*resource{desc.Buffer.base()}
			if kind := spec.Parent.Kind(); !registry.Memory.Has(kind) {
				return nil, call.fail(invalid("a %v cannot be an image's storage", kind))
			}
		}
	}
	described := call.sizes(int(desc.Type), desc.Width, desc.Height, desc.Depth, desc.ArraySize, 0, 0, 0, int(storage))
	vendor := call.make(context, uintptr(flags), pin(&call.pinner, []ImageFormat{format}), described, pin(&call.pinner, pixels))
	if call.err != nil {
		return nil, call.err
	}
	pixelSize, _ := loader.Value[uintptr](call.platform, opencl.GetImageInfo, opencl.ImageElementSize, vendor)
	made := &Image{pixelSize: int(pixelSize), bounds: Region{Size: [3]int{desc.Width, 1, 1}}}
	switch desc.Type {
	case Image1DArray:
		made.bounds.Size[1] = desc.ArraySize
	case Image2D:
		made.bounds.Size[1] = desc.Height
	case Image2DArray:
		made.bounds.Size[1], made.bounds.Size[2] = desc.Height, desc.ArraySize
	case Image3D:
		made.bounds.Size[1], made.bounds.Size[2] = desc.Height, desc.Depth
	}
	return result(made, made.open(call, call.adopt(vendor, spec), &node{}, c.base(), owners...))
}

// Bounds gives the whole image.
func (i *Image) Bounds() Region { return i.bounds }

// PixelSize is in bytes.
func (i *Image) PixelSize() int { return i.pixelSize }

// box gives the image, and the origin and size of a region that lies in it.
func (i *Image) box(c *call, r *Region) (vendor, origin, size uintptr) {
	vendor = c.use(i.base())
	for d := range r.Size {
		if r.Size[d] == 0 {
			r.Size[d] = 1
		}
		if c.err == nil && r.Size[d] > i.bounds.Size[d]-r.Origin[d] {
			_ = c.fail(invalid("%v does not fit in an image of size %v", *r, i.bounds.Size))
		}
	}
	return vendor, c.sizes(r.Origin[:]...), c.sizes(r.Size[:]...)
}

// Write copies pixels into a region and waits for that.
func (i *Image) Write(ctx context.Context, target Target, r Region, pixels []byte) error {
	return i.transfer(ctx, opencl.EnqueueWriteImage, target, r, pixels)
}

// Read copies a region's pixels out and waits for that.
func (i *Image) Read(ctx context.Context, target Target, r Region, into []byte) error {
	return i.transfer(ctx, opencl.EnqueueReadImage, target, r, into)
}

// StartWrite is Write without the wait.
func (i *Image) StartWrite(target Target, r Region, pixels []byte) error {
	return i.transfer(noWait, opencl.EnqueueWriteImage, target, r, pixels)
}

// StartRead is Read without the wait.
func (i *Image) StartRead(target Target, r Region, into []byte) error {
	return i.transfer(noWait, opencl.EnqueueReadImage, target, r, into)
}

func (i *Image) transfer(ctx context.Context, function opencl.Function, target Target, r Region, pixels []byte) error {
	c := beginCommand(function, target)
	defer c.end()
	vendor, origin, size := i.box(c.call, &r)
	if c.err != nil {
		return c.err
	}
	if needed := r.Size[0] * r.Size[1] * r.Size[2] * i.pixelSize; len(pixels) < needed || needed == 0 {
		return c.fail(invalid("the region has %d bytes and the slice %d", needed, len(pixels)))
	}
	pinner := new(runtime.Pinner)
	return c.transfer(ctx, pinner, vendor, 0, origin, size, 0, 0, pin(pinner, pixels))
}

// CopyTo enqueues a copy of a region to a place in another image of the same format.
func (i *Image) CopyTo(target Target, to *Image, r Region, toOrigin [3]int) error {
	c := beginCommand(opencl.EnqueueCopyImage, target)
	defer c.end()
	source, origin, size := i.box(c.call, &r)
	destination, place, _ := to.box(c.call, &Region{toOrigin, r.Size})
	c.enqueue(false, source, destination, origin, place, size)
	return c.err
}

// FillImage enqueues setting a region to a colour: int32 or uint32 for an image of integers, and otherwise float32.
func FillImage[T float32 | int32 | uint32](target Target, i *Image, r Region, color [4]T) error {
	c := beginCommand(opencl.EnqueueFillImage, target)
	defer c.end()
	vendor, origin, size := i.box(c.call, &r)
	c.enqueue(false, vendor, pin(&c.pinner, color[:]), origin, size)
	return c.err
}

// Map maps a region, and waits for that. Its rows are RowPitch apart.
func (i *Image) Map(ctx context.Context, target Target, access Access, r Region) (*Mapping[byte], error) {
	c := beginCommand(opencl.EnqueueMapImage, target)
	defer c.end()
	vendor, origin, size := i.box(c.call, &r)
	m, pitches := new(Mapping[byte]), c.room(2)
	clear(pitches)
	address, err := c.mapMemory(ctx, m.base(), i.base(), vendor, 0, uintptr(access), origin, size,
		foreign.Address(pitches), foreign.Address(pitches[1:]))
	if err != nil {
		return nil, err
	}
	m.RowPitch, m.SlicePitch = int(pitches[0]), int(pitches[1])
	m.data = foreign.Slice[byte](address, (r.Size[2]-1)*m.SlicePitch+(r.Size[1]-1)*m.RowPitch+r.Size[0]*i.pixelSize)
	return m, nil
}

// Arg passes the image to a kernel.
func (i *Image) Arg() Arg { return Arg{class: objectArg, object: i.base()} }

// Addressing is what a sampler does outside an image.
type Addressing uint32

// The ways of addressing.
const (
	AddressNone Addressing = 0x1130 + iota
	ClampToEdge
	Clamp
	Repeat
	MirroredRepeat
)

// Filter is what a sampler does between pixels.
type Filter uint32

// The filters.
const (
	Nearest Filter = 0x1140 + iota
	Linear
)

// Sampler says how a kernel reads an image.
type Sampler struct{ resource }

// NewSampler makes a sampler. Normalized coordinates run from 0 to 1.
func (c *Context) NewSampler(normalized bool, addressing Addressing, filter Filter) (*Sampler, error) {
	call := begin(opencl.CreateSampler)
	defer call.end()
	coordinates := map[bool]uintptr{true: 1}[normalized]
	o := call.adopt(call.make(call.use(c.base()), coordinates, uintptr(addressing), uintptr(filter)), registry.Spec{Kind: registry.Sampler})
	s := new(Sampler)
	return result(s, s.open(call, o, &node{}, c.base()))
}

// Arg passes the sampler to a kernel.
func (s *Sampler) Arg() Arg { return Arg{class: samplerArg, object: s.base()} }
