"""One render() per step of a review."""
