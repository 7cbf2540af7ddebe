//! Statements, scopes and declarations.

use std::{cell::RefCell, rc::Rc};

use maya_mel::ast::{BinaryOp, Expr, Stmt, SwitchClause, SwitchLabel, VarDecl};

use super::{
    Frame, SESSION, Variable,
    value::{Type, Value, operate},
};
use crate::Result;

pub enum Flow {
    Next,
    Break,
    Continue,
    Return(Value),
}

impl Frame {
    pub(super) fn bind(&mut self, name: &str, variable: Variable) {
        self.scopes.last_mut().expect("a frame has a scope").insert(name.into(), variable);
    }

    fn scoped(&mut self, body: impl FnOnce(&mut Frame) -> Result<Flow>) -> Result<Flow> {
        self.scopes.push(Default::default());
        let flow = body(self);
        self.scopes.pop();
        flow
    }

    pub(super) fn run(&mut self, statement: &Stmt) -> Result<Flow> {
        match statement {
            Stmt::Empty { .. } => {}
            Stmt::Proc { proc_def, .. } => self.define(proc_def),
            Stmt::Expr { expr, .. } => self.last = self.value(expr)?,
            Stmt::VarDecl { decl, range } => self.declare(decl).inspect_err(|_| self.blame(*range))?,
            Stmt::Block { statements, .. } => return self.scoped(|frame| frame.run_all(statements)),
            Stmt::If { condition, then_branch, else_branch, .. } => {
                let branch =
                    if self.value(condition)?.truth() { Some(then_branch) } else { else_branch.as_ref() };
                return branch.map_or(Ok(Flow::Next), |branch| self.run(branch));
            }
            Stmt::While { condition, body, .. } => {
                return self.repeat(body, |frame, _| Ok(frame.value(condition)?.truth()));
            }
            Stmt::DoWhile { body, condition, .. } => {
                return self.repeat(body, |frame, turn| Ok(turn == 0 || frame.value(condition)?.truth()));
            }
            Stmt::For { init, condition, update, body, .. } => {
                return self.repeat(body, |frame, turn| {
                    for expr in (if turn == 0 { init } else { update }).iter().flatten() {
                        frame.value(expr)?;
                    }
                    condition.as_ref().map_or(Ok(true), |condition| Ok(frame.value(condition)?.truth()))
                });
            }
            Stmt::ForIn { binding, iterable, body, .. } => {
                let items = self.value(iterable)?.items();
                return self.scoped(|frame| {
                    frame.repeat(body, |frame, turn| {
                        items.get(turn).map_or(Ok(false), |item| frame.assign(binding, item).map(|_| true))
                    })
                });
            }
            Stmt::Switch { control, clauses, .. } => {
                return self.scoped(|frame| frame.switch(control, clauses));
            }
            Stmt::Return { expr, .. } => {
                return Ok(Flow::Return(expr.as_ref().map_or(Ok(Value::Nothing), |expr| self.value(expr))?));
            }
            Stmt::Break { .. } => return Ok(Flow::Break),
            Stmt::Continue { .. } => return Ok(Flow::Continue),
        }
        Ok(Flow::Next)
    }

    fn run_all<'a>(&mut self, statements: impl IntoIterator<Item = &'a Stmt>) -> Result<Flow> {
        for statement in statements {
            match self.run(statement)? {
                Flow::Next => {}
                other => return Ok(other),
            }
        }
        Ok(Flow::Next)
    }

    /// Runs `body` while `again`, which is told how many turns have been taken, says so.
    fn repeat(&mut self, body: &Stmt, again: impl Fn(&mut Frame, usize) -> Result<bool>) -> Result<Flow> {
        let mut turn = 0;
        while again(self, turn)? {
            match self.run(body)? {
                Flow::Break => break,
                Flow::Return(value) => return Ok(Flow::Return(value)),
                Flow::Next | Flow::Continue => turn += 1,
            }
        }
        Ok(Flow::Next)
    }

    fn switch(&mut self, control: &Expr, clauses: &[SwitchClause]) -> Result<Flow> {
        let control = self.value(control)?;
        let mut first = clauses.len();
        for (index, clause) in clauses.iter().enumerate() {
            match &clause.label {
                SwitchLabel::Default { .. } => first = index,
                SwitchLabel::Case(label)
                    if operate(&BinaryOp::EqEq, &control, &self.value(label)?)?.truth() =>
                {
                    first = index;
                    break;
                }
                SwitchLabel::Case(_) => {}
            }
        }
        match self.run_all(clauses[first..].iter().flat_map(|clause| &clause.statements))? {
            Flow::Break => Ok(Flow::Next),
            other => Ok(other),
        }
    }

    fn declare(&mut self, declaration: &VarDecl) -> Result<()> {
        let kind = Type::named(&declaration.ty);
        for declarator in &declaration.declarators {
            let empty = match &declarator.array_size {
                None => kind.zero(),
                Some(None) => Value::array(kind, []),
                Some(Some(Expr::Binary { lhs: rows, rhs: columns, .. })) if kind == Type::Matrix => {
                    let [rows, columns] =
                        [self.value(rows)?, self.value(columns)?].map(|n| n.int().max(0) as usize);
                    Value::Matrix(vec![vec![0.0; columns]; rows])
                }
                Some(Some(size)) => {
                    Value::array(kind, vec![kind.zero(); self.value(size)?.int().max(0) as usize])
                }
            };
            let name = self.script.text(declarator.name_range).to_owned();
            let mut variable = Rc::new(RefCell::new(empty));
            if declaration.is_global {
                variable = SESSION
                    .with_borrow_mut(|all| all.globals.entry(name.clone()).or_insert(variable).clone());
            }
            if let Some(initializer) = &declarator.initializer {
                store(&variable, &self.value(initializer)?)?;
            }
            self.bind(&name, variable);
        }
        Ok(())
    }
}

/// Assigns, keeping the variable's type.
pub(super) fn store(variable: &Variable, value: &Value) -> Result<Value> {
    let current = variable.borrow().clone();
    if let Value::Array(kind, items) = &current {
        items.replace(value.to_items(*kind)?);
        return Ok(current);
    }
    let value = value.to(current.kind())?;
    variable.replace(value.clone());
    Ok(value)
}
