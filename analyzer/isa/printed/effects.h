// From a statement's operands and its family to what the instruction reads, writes and computes.
#ifndef MCA_ISA_PRINTED_EFFECTS_H
#define MCA_ISA_PRINTED_EFFECTS_H

#include "isa/printed/statement.h"

// Lists the registers of the operands, with McaFamily's `roles`.
void mca_apply_roles(const McaStatement *statement, const char *roles, McaInstruction *instruction);
void mca_add_read(McaInstruction *instruction, McaRegisterUse use);
void mca_add_write(McaInstruction *instruction, McaRegisterUse use);
// A call writes the registers that results come back in.
void mca_add_call_results(McaInstruction *instruction, McaRegister integer, McaRegister vector);
void mca_add_update(McaInstruction *instruction, McaRegister target, McaLinear value);
void mca_add_access(McaInstruction *instruction, const McaFamily *family, const McaOperand *address,
                    unsigned size);
// Sets the operation, the family's traits and the FLOPs, once the widths are known.
void mca_set_operation(const McaFamily *family, McaInstruction *instruction);

#endif
