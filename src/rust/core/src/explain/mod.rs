//! Why a model predicts what it does.
//!
//! The user's columns are the players of a game. A coalition of them keeps the values of the row
//! that is explained, the other players take those of a reference row, and the prediction for that
//! composite row is the coalition's worth.

pub mod game;
pub mod interactions;
pub mod reference;
pub mod shapley;
pub mod spectrum;
