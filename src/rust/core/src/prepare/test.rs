//! The result of a correlation test.

#[derive(Debug, Clone, Copy)]
pub struct Test {
    pub estimate: f64,
    pub p_value: f64,
    pub rows: usize,
}

impl Test {
    /// For fewer than three rows, or a constant column.
    pub fn undefined(rows: usize) -> Test {
        Test { estimate: f64::NAN, p_value: f64::NAN, rows }
    }
}
