package plan

// Cost counts the values in a node, but stops once they are more than limit. A recursive
// type always gets there. inner returns a node's part with an index, or nil past the last.
func Cost[Node any](n *Node, limit int, inner func(*Node, int) *Node) int {
	total := 1
	for i := 0; total <= limit; i++ {
		part := inner(n, i)
		if part == nil {
			break
		}
		total += Cost(part, limit-total, inner)
	}
	return total
}
