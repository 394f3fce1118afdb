package report

import (
	"errors"
	"image/color"
	"io"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Chart has either bars or curves.
type Chart struct {
	Title, XLabel, YLabel string
	Bars                  []Bar

	Steps  []string // the X axis of the curves
	Curves []Curve
	Format func(float64) string // of the Y axis, which is logarithmic
}

// A Bar is a value, with a text at its end.
type Bar struct {
	Label, Text string
	Value       float64
	Mark        Mark
}

// A Curve has a value for each step, or 0 for none.
type Curve struct {
	Label  string
	Family string // curves of a family share a colour
	Dashed bool
	Values []float64
	Knee   int // the index of a step to ring, or 0
}

func rgb(hex uint32) color.Color {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xff}
}

var (
	ink, faint = rgb(0x1f2933), rgb(0xe4e7eb)
	markColors = map[Mark]color.Color{"": rgb(0x9aa5b1), Ours: rgb(0x1f6fd6), Aside: rgb(0xd9dee3), Alarm: rgb(0xe8a33d)}
	// Okabe and Ito's colours, which stay apart for the colour-blind.
	palette = []color.Color{rgb(0x0072b2), rgb(0xd55e00), rgb(0x009e73), rgb(0xcc79a7), rgb(0xe69f00), rgb(0x56b4e9), rgb(0x444444)}
)

const (
	chartWidth  vg.Length = 400
	barPitch    vg.Length = 13
	legendWidth vg.Length = 112
)

func (c Chart) height() vg.Length {
	if c.Bars != nil {
		return 56 + barPitch*vg.Length(len(c.Bars))
	}
	return max(230, 50+11*vg.Length(len(c.Curves)))
}

func letter(size vg.Length, styles ...*text.Style) {
	for _, s := range styles {
		s.Color, s.Font = ink, font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
	}
}

func (c Chart) draw(canvas draw.Canvas) error {
	p := plot.New()
	p.Title.Text, p.Title.Padding, p.X.Label.Text, p.Y.Label.Text = Printable(c.Title), 6, c.XLabel, c.YLabel
	letter(11, &p.Title.TextStyle)
	letter(8.5, &p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label, &p.Legend.TextStyle)
	if c.Bars != nil {
		err := c.addBars(p)
		p.Draw(canvas)
		return err
	}
	legend := p.Legend // drawn beside the curves, not over them
	legend.Top, legend.Left, legend.YOffs, legend.ThumbnailWidth, legend.Padding = true, true, -18, 16, 2
	if err := c.addCurves(p, &legend); err != nil {
		return err
	}
	p.Draw(draw.Crop(canvas, 0, -legendWidth, 0, 0))
	legend.Draw(draw.Crop(canvas, canvas.Size().X-legendWidth+8, 0, 0, 0))
	return nil
}

func (c Chart) addBars(p *plot.Plot) error {
	var names []string
	var ends plotter.XYLabels
	for _, b := range slices.Backward(c.Bars) {
		bar, err := plotter.NewBarChart(plotter.Values{b.Value}, barPitch-3.5)
		if err != nil {
			return err
		}
		bar.Horizontal, bar.XMin, bar.Color, bar.LineStyle.Width = true, float64(len(names)), markColors[b.Mark], 0
		p.Add(bar)
		names, ends.XYs, ends.Labels = append(names, b.Label), append(ends.XYs, plotter.XY{X: b.Value, Y: bar.XMin}), append(ends.Labels, b.Text)
	}
	labels, err := plotter.NewLabels(ends)
	if err != nil {
		return err
	}
	for i := range labels.TextStyle {
		letter(8, &labels.TextStyle[i])
		labels.TextStyle[i].YAlign = text.YCenter
	}
	labels.Offset.X = 4
	p.Add(labels)
	p.NominalY(names...)
	p.X.Tick.Marker, p.X.Width, p.X.Tick.Length = plot.ConstantTicks{}, 0, 0
	return nil
}

func (c Chart) addCurves(p *plot.Plot, legend *plot.Legend) error {
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, faint
	p.Add(grid)
	var families []string
	for _, curve := range c.Curves {
		var points plotter.XYs
		for step, value := range curve.Values {
			if value > 0 {
				points = append(points, plotter.XY{X: float64(step), Y: value})
			}
		}
		if len(points) == 0 {
			continue
		}
		line, dots, err := plotter.NewLinePoints(points)
		if err != nil {
			return err
		}
		if !slices.Contains(families, curve.Family) {
			families = append(families, curve.Family)
		}
		line.Color, line.Width = palette[slices.Index(families, curve.Family)%len(palette)], 1.6
		if curve.Dashed {
			line.Dashes, line.Width = []vg.Length{3, 2}, 1
		}
		dots.GlyphStyleFunc = func(i int) draw.GlyphStyle {
			if curve.Knee > 0 && int(points[i].X) == curve.Knee {
				return draw.GlyphStyle{Color: line.Color, Radius: 4.5, Shape: draw.RingGlyph{}}
			}
			return draw.GlyphStyle{Color: line.Color, Radius: 1.6, Shape: draw.CircleGlyph{}}
		}
		p.Add(line, dots)
		legend.Add(curve.Label, line)
	}
	if families == nil {
		return nil
	}
	p.NominalX(c.Steps...)
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = -0.2, float64(len(c.Steps))-0.8, p.Y.Min/1.6, p.Y.Max*1.6
	p.Y.Scale, p.Y.Tick.Marker, p.Y.Width, p.Y.Tick.Length = plot.LogScale{}, plot.TickerFunc(c.ticks), 0, 0
	return nil
}

// ticks labels 1, 2 and 5 times each power of ten, or the powers alone in a wide range.
func (c Chart) ticks(low, high float64) (ticks []plot.Tick) {
	factors := []float64{1, 2, 5}
	if high/low > 1e3 {
		factors = factors[:1]
	}
	for power := int(math.Floor(math.Log10(low))); math.Pow10(power) <= high; power++ {
		for _, factor := range factors {
			if value := factor * math.Pow10(power); value >= low && value <= high {
				ticks = append(ticks, plot.Tick{Value: value, Label: c.Format(value)})
			}
		}
	}
	return ticks
}

// writeSVG draws the charts two abreast.
func writeSVG(w io.Writer, charts ...Chart) error {
	var height vg.Length
	for _, c := range charts {
		height = max(height, c.height())
	}
	const margin = 8
	tiles := draw.Tiles{
		Cols: min(2, len(charts)), Rows: (len(charts) + 1) / 2,
		PadX: 2 * margin, PadY: 2 * margin, PadTop: margin, PadBottom: margin, PadLeft: margin, PadRight: margin,
	}
	image := vgsvg.New(chartWidth*vg.Length(tiles.Cols), height*vg.Length(tiles.Rows))
	canvas := draw.New(image)
	canvas.SetColor(color.White)
	canvas.Fill(canvas.Path())
	for i, c := range charts {
		if err := c.draw(tiles.At(canvas, i%2, i/2)); err != nil {
			return err
		}
	}
	_, err := image.WriteTo(w)
	return err
}

// SVG writes the document's charts as one picture.
func (d Document) SVG(w io.Writer) error {
	var charts []Chart
	for _, s := range d.Sections {
		charts = append(charts, s.Charts...)
	}
	if len(charts) == 0 {
		return errors.New("these results have no chart")
	}
	return writeSVG(w, charts...)
}
